package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// mostDiagnostics keeps one mistake in a generated list from filling the screen.
const mostDiagnostics = 25

// report adds problems as diagnostics, and returns whether any is an error.
func report(diagnostics *diag.Diagnostics, problems problem.List) (failed bool) {
	for _, p := range abridge(problems) {
		var diagnostic diag.Diagnostic = diag.NewErrorDiagnostic(p.Summary, p.Detail)
		if p.Warning {
			diagnostic = diag.NewWarningDiagnostic(p.Summary, p.Detail)
		}
		if len(p.Path) > 0 {
			at := path.Root(p.Path[0])
			for _, key := range p.Path[1:] {
				at = at.AtMapKey(key)
			}
			diagnostic = diag.WithPath(at, diagnostic)
		}
		diagnostics.Append(diagnostic)
	}
	return problems.Failed()
}

func abridge(problems problem.List) problem.List {
	if len(problems) > mostDiagnostics && problems.Failed() {
		problems = problems.Errors()
	}
	if len(problems) <= mostDiagnostics {
		return problems
	}
	return append(problems[:mostDiagnostics:mostDiagnostics], problem.Problem{
		Summary: "More problems",
		Detail:  fmt.Sprintf("%d more are not shown.", len(problems)-mostDiagnostics),
		Warning: !problems.Failed(),
	})
}
