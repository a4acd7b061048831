package cli

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

// violationJSON has a null kind and name for a rule about a whole team or workspace.
type violationJSON struct {
	Rule      policy.Rule `json:"rule"`
	Kind      *string     `json:"kind"`
	Name      *string     `json:"name"`
	Team      *string     `json:"team"`
	Workspace *string     `json:"workspace"`
	Message   string      `json:"message"`
}

func newViolationJSON(v policy.Violation) violationJSON {
	return violationJSON{v.Rule, orNull(v.Kind), orNull(v.Name), orNull(v.Team), orNull(v.Workspace), v.Detail}
}

func printViolations(out *printer, pool string, violations []policy.Violation) {
	if len(violations) == 0 {
		return
	}
	out.paragraph(yellow, "Outside the rules of pool %q, which take nothing away:", pool)
	for _, v := range violations {
		if v.Kind == "" {
			out.item(v.Detail)
		} else {
			out.item(fmt.Sprintf("%s/%s, of workspace %s: %s", v.Kind, v.Name, workspaceText(v.Workspace), v.Detail))
		}
	}
	out.newline()
}
