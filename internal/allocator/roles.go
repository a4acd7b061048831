package allocator

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// checkRoles refuses a role that the pool lacks, but only where the role is
// needed or newly written, so that editing a pool breaks no owner.
func (a *allocation) checkRoles(fixed []placement, pending []group) {
	if a.pool == nil {
		return
	}
	drawing := len(pending) > 0
	for _, g := range pending {
		for _, m := range g {
			a.checkOwnRole(m.Want)
		}
	}
	for _, p := range fixed {
		isNew := !a.owned.numbers.Covers(p.block)
		drawing = drawing || isNew
		if isNew || a.roleChanged(p.Want) {
			a.checkOwnRole(p.Want)
		}
	}
	if drawing && !a.request.Undecided {
		for _, name := range a.request.Roles {
			a.checkRole(problem.Path{"roles"}, name)
		}
	}
}

// roleChanged reports whether an owned port is known to ask for another role than it did.
func (a *allocation) roleChanged(want *Want) bool {
	previous, had := a.previous[want.Name]
	return had && !want.Keys.Unknown && previous.Keys.Role != want.Keys.Value.Role
}

func (a *allocation) checkOwnRole(want *Want) {
	if want.Role.Value != "" {
		a.checkRole(want.roleAt(), want.Role.Value)
	}
}

func (a *allocation) checkRole(at problem.Path, name string) {
	if _, exists := a.pool.roles[name]; !exists {
		roles := slices.Sorted(maps.Keys(a.pool.roles))
		a.problems.Errorf(at, "Unknown role",
			"Role %s is not in %s, which has %s.%s", problem.Quote(name), a.pool.label, problem.JoinQuoted(roles), problem.Suggest(name, roles))
	}
}

// roleAt is where the user gives a want its role.
func (w *Want) roleAt() problem.Path {
	if w.Owner != "" {
		return problem.Path{"role"}
	}
	return w.At.Key("role")
}

// whyNotInRole says why a want cannot have a number of a role that it does not draw on.
func (w *Want) whyNotInRole(role string) string {
	switch {
	case w.Role.Value != "":
		return fmt.Sprintf("in role %q, and the port's role is %q", role, w.Role.Value)
	case w.Owner != "":
		return fmt.Sprintf("in role %q, so it needs role = %[1]q", role)
	}
	return fmt.Sprintf("in role %q, which roles does not list", role)
}

// rolesOf returns the roles that a want draws on, in order of preference.
func (a *allocation) rolesOf(want *Want) []string {
	if want.Role.Value != "" {
		return []string{want.Role.Value}
	}
	return a.request.Roles
}

// allowedKey is what the result of allowedFor depends on.
type allowedKey struct {
	role   string
	static bool
}

// allowedFor returns the numbers in a want's roles, with or without the static ones.
func (a *allocation) allowedFor(want *Want, static bool) ports.Set {
	key := allowedKey{want.Role.Value, static}
	numbers, known := a.allowed[key]
	if !known {
		numbers = a.pool.inRoles(a.rolesOf(want), static)
		a.allowed[key] = numbers
	}
	return numbers
}
