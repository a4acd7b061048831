package policy

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// undecidedBreaches finds the ports that have no number yet, and will break a rule
// whichever they get. It judges a new owner alone: in any other, such a port may
// turn out to be an old one under a new name.
func (p *Policy) undecidedBreaches(m member, c Change) []breach {
	if c.Before != nil {
		return nil
	}
	var breaches []breach
	for _, want := range c.Request.Wants {
		if _, granted := c.After.Grants[want.Name]; granted {
			continue
		}
		port := fmt.Sprintf("port %q", want.Name)
		if role, barred := p.barredRole(m, rolesOf(c.Request, want)); barred {
			breaches = append(breaches, role.breach(m, want.At, port))
		}
		if refused := want.Protocols & p.refused; refused != 0 && c.After.Kind != bareKind {
			breaches = append(breaches, p.protocolBreach(want.At, refused, port))
		}
	}
	return breaches
}

// rolesOf returns the roles that a want's number must come from, or nil if they are unknown.
func rolesOf(request allocator.Request, want allocator.Want) []string {
	switch {
	case want.Role.Unknown:
		return nil
	case want.Role.Value != "":
		return []string{want.Role.Value}
	}
	return request.Roles
}

// barredRole returns one of some roles, if a workspace may use none of them.
func (p *Policy) barredRole(m member, names []string) (role reservedRole, barred bool) {
	for _, name := range names {
		i := slices.IndexFunc(p.roles, func(role reservedRole) bool { return role.name == name })
		if i < 0 || p.roles[i].admits(m) {
			return reservedRole{}, false
		}
		role, barred = p.roles[i], true
	}
	return role, barred
}
