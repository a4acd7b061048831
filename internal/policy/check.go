package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// bareKind is the kind of owner that is one number, with neither protocol nor labels.
const bareKind = "port"

// Owner is a resource that has ports. No rule refuses what is unknown, so a plan
// and its commit can make the same call.
type Owner struct {
	// Kind is "app", "service" or "port".
	Kind string
	Name maybe.String
	// Labels is read for its keys alone, so an unknown value may be left empty.
	Labels maybe.Of[map[string]string]
	// Holding leaves out the numbers that are unknown.
	allocator.Holding
}

// Change is what a workspace asks of a pool for one owner.
type Change struct {
	Workspace string
	// Before is nil if the owner is new to the pool. A replacement has its predecessor here.
	Before *Owner
	After  Owner
	// Request may be left out. With it, an error points at the port that caused it,
	// and a new owner's ports are judged while their numbers are unknown.
	Request allocator.Request
}

// Check refuses what a change adds against the rules of names, roles, protocols and labels.
func (p *Policy) Check(change Change) problem.List {
	if p == nil {
		return nil
	}
	m := p.memberNamed(change.Workspace)
	if m.tie != nil && change.addsNameOrNumber() {
		return refuse([]breach{m.tieBreach()})
	}
	return refuse(slices.Concat(p.teamBreaches(m, change), p.ownerBreaches(change), p.undecidedBreaches(m, change)))
}

func (p *Policy) teamBreaches(m member, c Change) []breach {
	return append(p.nameBreaches(m, c), p.roleBreaches(m, c)...)
}

func (p *Policy) ownerBreaches(c Change) []breach {
	if c.After.Kind == bareKind {
		return nil
	}
	return append(p.protocolBreaches(c), p.labelBreaches(c)...)
}

func (c Change) addsNameOrNumber() bool {
	return c.Before == nil || c.addsName() || !c.addedNumbers().Empty()
}

func (c Change) addedNumbers() ports.Set {
	if c.Before == nil {
		return c.After.Numbers()
	}
	return c.After.Numbers().Minus(c.Before.Numbers())
}

func (c Change) addsName() bool {
	return !c.After.Name.Unknown && (c.Before == nil || c.Before.Name != c.After.Name)
}

// carried returns the numbers of the ports that had a protocol before. Spare numbers carry none.
func (c Change) carried(protocol ports.Protocols) ports.Set {
	var numbers ports.Set
	if c.Before != nil {
		for _, grant := range c.Before.Grants {
			if grant.Protocols == 0 || grant.Protocols&protocol != 0 {
				numbers.Add(grant.Block)
			}
		}
	}
	return numbers
}

// pathTo returns where the user asked for the first port that has one of some numbers.
func (c Change) pathTo(numbers ports.Set) problem.Path {
	for _, name := range slices.Sorted(maps.Keys(c.After.Grants)) {
		if numbers.Touches(c.After.Grants[name].Block) {
			return c.Request.PathOf(name)
		}
	}
	return nil
}

func (p *Policy) nameBreaches(m member, c Change) []breach {
	if !c.addsName() {
		return nil
	}
	listings := slices.Collect(p.names.matching(c.After.Name.Value))
	teams := teamsOf(listings)
	if len(teams) == 0 || slices.Contains(teams, m.team) {
		return nil
	}
	return []breach{{
		rule: NameRule, at: problem.Path{"name"}, summary: "Name is reserved",
		fact: fmt.Sprintf("The name %q matches %q, so it is only for %s, and %s.",
			c.After.Name.Value, listings[0].pattern, describeTeams(teams), m.standing()),
		wayOut: "Choose another name, or ask the pool's owner to change its teams.",
	}}
}

func (p *Policy) roleBreaches(m member, c Change) []breach {
	var breaches []breach
	blocks := slices.Collect(c.After.Blocks())
	for _, role := range p.roles {
		// Whole sets are slow to compare, so do that only for a role that the owner has no right to.
		if !slices.ContainsFunc(blocks, role.numbers.Touches) || role.admits(m) {
			continue
		}
		if numbers := c.addedNumbers().Intersect(role.numbers); !numbers.Empty() {
			breaches = append(breaches, role.breach(m, c.pathTo(numbers), describePorts(numbers)))
		}
	}
	return breaches
}

func (r reservedRole) admits(m member) bool { return slices.Contains(r.teams, m.team) }

func (r reservedRole) breach(m member, at problem.Path, port string) breach {
	return breach{
		rule: RoleRule, at: at, summary: "Role is reserved",
		fact:   fmt.Sprintf("Role %q, with %s, is only for %s, and %s.", r.name, port, describeTeams(r.teams), m.standing()),
		wayOut: "Use another role, with no pin inside this one, or ask the pool's owner to change its teams.",
	}
}

func (p *Policy) protocolBreaches(c Change) []breach {
	var breaches []breach
	for protocol := range p.refused.Each() {
		var numbers ports.Set
		for _, grant := range c.After.Grants {
			if grant.Protocols&protocol != 0 {
				numbers.Add(grant.Block)
			}
		}
		if numbers = numbers.Minus(c.carried(protocol)); !numbers.Empty() {
			breaches = append(breaches, p.protocolBreach(c.pathTo(numbers), protocol, describePorts(numbers)))
		}
	}
	return breaches
}

func (p *Policy) protocolBreach(at problem.Path, refused ports.Protocols, port string) breach {
	return breach{
		rule: ProtocolRule, at: at, summary: "Protocol is not allowed",
		fact:   fmt.Sprintf("The pool allows only %s, not %s on %s.", ports.AllProtocols&^p.refused, refused, port),
		wayOut: "Change the protocol, use another pool, or ask the pool's owner to add it to protocols.",
	}
}

func (p *Policy) labelBreaches(c Change) []breach {
	if c.After.Labels.Unknown {
		return nil
	}
	var breaches []breach
	for _, key := range p.labels {
		if c.After.hasLabel(key) || c.Before != nil && !c.Before.hasLabel(key) {
			continue
		}
		breaches = append(breaches, breach{
			rule: LabelRule, at: problem.Path{"labels"}, summary: "Required label is missing",
			fact:   fmt.Sprintf("The pool requires the label %q, which this %s lacks.", key, c.After.Kind),
			wayOut: "Add it to labels, with the same spelling and letter case.",
		})
	}
	return breaches
}

func (o Owner) hasLabel(key string) bool {
	_, present := o.Labels.Value[key]
	return present
}

func describePorts(numbers ports.Set) string {
	if numbers.Len() == 1 {
		return "port " + numbers.String()
	}
	return "ports " + problem.Join(numbers.Runs())
}
