package policy

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Policy is a checked Definition. It never changes. A nil Policy allows everything.
type Policy struct {
	refused    ports.Protocols
	labels     []string
	teams      map[string]Team
	workspaces patternIndex
	names      patternIndex
	// roles is sorted by name.
	roles []reservedRole
}

// reservedRole is a role that some teams list.
type reservedRole struct {
	name    string
	teams   []string
	numbers ports.Set
}

// New checks a definition against its pool. It returns nil if the definition is
// wrong, or sets no rule. With a nil pool, one that is not known, no number has a role.
func New(definition Definition, pool *allocator.Pool) (*Policy, problem.List) {
	if definition.Empty() {
		return nil, nil
	}
	var problems problem.List
	p := &Policy{
		refused: refusedProtocols(&problems, definition.Protocols),
		labels:  parseLabels(&problems, definition.RequiredLabels),
		teams:   definition.Teams,
	}
	listedBy, teamsByRole := map[string]string{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.teams)) {
		at, team := problem.Path{"teams", name}, p.teams[name]
		input.NestedName(&problems, at, maybe.Known(name))
		p.addWorkspaces(&problems, at.Key("workspaces"), name, listedBy)
		p.addNames(&problems, at.Key("names"), name)
		for _, role := range team.Roles {
			teamsByRole[role] = slices.Compact(append(teamsByRole[role], name))
		}
		checkLimit(&problems, at.Key("max_ports"), team.MaxPorts)
		checkLimit(&problems, at.Key("max_ports_per_workspace"), team.MaxPortsPerWorkspace)
	}
	if pool != nil {
		p.reserveRoles(&problems, teamsByRole, pool.Roles())
	}
	if problems.Failed() {
		return nil, problems
	}
	return p, nil
}

// refusedProtocols returns those that a list leaves out. An empty list refuses none.
func refusedProtocols(problems *problem.List, items []string) ports.Protocols {
	if len(items) == 0 {
		return 0
	}
	refused := ports.AllProtocols
	at := problem.Path{"protocols"}
	for _, item := range items {
		protocols, err := ports.ParseProtocols(item)
		switch {
		case err != nil:
			problems.Errorf(at, "Invalid protocols", "In protocols, %v.", err)
		case protocols == 0:
			problems.Errorf(at, "Invalid protocols", `An item is empty. List any of "tcp", "udp" and "sctp".`)
		}
		refused &^= protocols
	}
	return refused
}

func parseLabels(problems *problem.List, items []string) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = strings.TrimSpace(item)
		if keys[i] == "" || strings.Contains(item, "=") {
			problems.Errorf(problem.Path{"required_labels"}, "Invalid required_labels",
				`%s is not a label's key. List keys alone, as in ["balancer"].`, problem.Quote(item))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// addWorkspaces refuses the tie that needs no workspace's name to show: one pattern
// in two teams. listedBy has the team of each pattern so far.
func (p *Policy) addWorkspaces(problems *problem.List, at problem.Path, team string, listedBy map[string]string) {
	for _, item := range p.teams[team].Workspaces {
		pattern := strings.TrimSpace(item)
		other, listed := listedBy[pattern]
		switch {
		case pattern == "", len(pattern) > input.MaxNameLength, strings.ContainsFunc(pattern, unicode.IsControl):
			problems.Errorf(at, "Invalid pattern", "%s has %s. Give a workspace's name, of 1 to %d bytes on one line, in which * is any text.",
				at, problem.Quote(item), input.MaxNameLength)
		case !listed:
			listedBy[pattern] = team
			p.workspaces.add(listing{team, pattern})
		case other != team:
			problems.Errorf(at, "Workspace in two teams", "Teams %q and %q both list the workspaces %q, but a workspace has one team. Remove the pattern from one of them.",
				other, team, pattern)
		}
	}
}

func (p *Policy) addNames(problems *problem.List, at problem.Path, team string) {
	for _, item := range p.teams[team].Names {
		pattern := strings.TrimSpace(item)
		if !input.IsName(pattern, "._-/*") {
			problems.Errorf(at, "Invalid pattern", `%s has %s, which no name can match. Use 1 to %d ASCII letters, digits and the characters "._-/", and * for any text.`,
				at, problem.Quote(item), input.MaxNameLength)
		}
		p.names.add(listing{team, pattern})
	}
}

func (p *Policy) reserveRoles(problems *problem.List, teamsByRole map[string][]string, numbers map[string]ports.Set) {
	for _, role := range slices.Sorted(maps.Keys(teamsByRole)) {
		set, exists := numbers[role]
		if !exists {
			team, roles := teamsByRole[role][0], slices.Sorted(maps.Keys(numbers))
			problems.Errorf(problem.Path{"teams", team, "roles"}, "Unknown role", "Team %q lists role %s, but the pool has only %s.%s",
				team, problem.Quote(role), problem.JoinQuoted(roles), problem.Suggest(role, roles))
		}
		p.roles = append(p.roles, reservedRole{role, teamsByRole[role], set})
	}
}

func checkLimit(problems *problem.List, at problem.Path, quota *int) {
	if quota != nil && *quota < 0 {
		problems.Errorf(at, "Invalid quota", "%s is %d. Give 0 or more, or leave it out for no quota.", at, *quota)
	}
}
