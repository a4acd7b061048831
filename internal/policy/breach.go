package policy

import "github.com/portplan/terraform-provider-portplan/internal/problem"

// Rule names a kind of rule, by the argument that sets it.
type Rule string

// The kinds of rule.
const (
	TeamRule           Rule = "workspaces"
	NameRule           Rule = "names"
	RoleRule           Rule = "roles"
	ProtocolRule       Rule = "protocols"
	LabelRule          Rule = "required_labels"
	TeamQuotaRule      Rule = "max_ports"
	WorkspaceQuotaRule Rule = "max_ports_per_workspace"
)

// breach is a rule that is broken. A refusal gives the fact and the way out, and
// a list of what is outside the rules gives the fact alone.
type breach struct {
	rule                  Rule
	at                    problem.Path
	summary, fact, wayOut string
}

func refuse(breaches []breach) problem.List {
	var problems problem.List
	for _, b := range breaches {
		problems.Errorf(b.at, b.summary, "%s %s", b.fact, b.wayOut)
	}
	return problems
}
