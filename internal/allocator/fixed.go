package allocator

import (
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// settlement is a want whose numbers leave no choice.
type settlement struct {
	*Want
	block ports.Block
}

func (s settlement) String() string {
	if s.Number.Value == 0 {
		return fmt.Sprintf("%s (which has %s, and never moves)", s.place(), s.block)
	}
	return fmt.Sprintf("%s (%s)", s.place(), s.block)
}

func (w *Want) place() string {
	if len(w.At) > 1 && w.At[1] == w.Name {
		return w.At.String()
	}
	return fmt.Sprintf("%q", w.Name)
}

// grantSettled grants fixed and owned numbers, after checking those that are
// new to the owner.
func (a *allocation) grantSettled(settled []settlement) {
	var wanting []settlement
	var uses [ports.AllProtocols + 1]ports.Set
	for i, s := range settled {
		if s.block.Last() > ports.Max {
			RefuseOverrun(&a.problems, s.At, s.place(), s.block)
			continue
		}
		for protocol := range s.Protocols.Each() {
			if uses[protocol].Touches(s.block) {
				a.refuseTwice(s, settled[:i])
				return
			}
			uses[protocol].Add(s.block)
		}
		a.grant(s.Name, s.block)
		if !a.owned.Covers(s.block) {
			wanting = append(wanting, s)
			a.result.Fresh = append(a.result.Fresh, Fresh{Name: s.Name, Block: s.block, Forced: true})
		}
	}
	if len(wanting) > 0 {
		a.checkAgainstPool(wanting)
		a.checkAgainstNeighbours(wanting)
	}
}

// RefuseOverrun reports that the block of a named port ends past the last port.
func RefuseOverrun(problems *problem.List, at problem.Path, port string, block ports.Block) {
	problems.Errorf(at, "Block past the last port",
		"%s would end at %d, and ports stop at %d. Lower its size or its number.", port, block.Last(), ports.Max)
}

func (a *allocation) refuseTwice(second settlement, earlier []settlement) {
	for _, first := range earlier {
		number, shared := max(first.block.Start, second.block.Start), first.Protocols&second.Protocols
		if shared == 0 || !first.block.Has(number) || !second.block.Has(number) {
			continue
		}
		at, protocol := second.At, ""
		if second.Number.Value == 0 {
			at = first.At
		}
		if shared != ports.AllProtocols {
			protocol = "/" + shared.String()
		}
		a.problems.Errorf(at, "Port asked for twice",
			"Both %s and %s need port %d%s. Give one of them another number.", first, second, number, protocol)
		return
	}
}

// among returns those of a settlement's numbers that are new to the owner and match.
func (a *allocation) among(s settlement, match func(number int) bool) ports.Set {
	var found ports.Set
	for number := range s.block.All() {
		if !a.owned.Has(number) && match(number) {
			found.Add(ports.One(number))
		}
	}
	return found
}

// checkAgainstPool lists, in one error, every number that the pool cannot give.
func (a *allocation) checkAgainstPool(wanting []settlement) {
	if a.pool == nil {
		return
	}
	inRoles := a.pool.inRoles(a.request.Roles)
	var at problem.Path
	var refusals []string
	for _, s := range wanting {
		refused := a.among(s, func(number int) bool { return a.whyNot(s, number, inRoles) != "" })
		if refused.Empty() {
			continue
		}
		if at = s.At; len(refusals) > 0 {
			at = s.At[:1]
		}
		refusals = append(refusals, fmt.Sprintf("  - %s for %s: %s", list(refused), s.place(), a.whyNot(s, refused.Span().Start, inRoles)))
	}
	if len(refusals) > 0 {
		a.problems.Errorf(at, "Ports not available",
			"These ports cannot come from %s, which has %s:\n%s\n\nAsk for other numbers, or change its definition.",
			a.pool.label, list(a.pool.ports), strings.Join(refusals, "\n"))
	}
}

func (a *allocation) whyNot(s settlement, number int, inRoles ports.Set) string {
	switch {
	case !a.pool.ports.Has(number):
		return "outside its ports"
	case a.pool.exclude.Has(number):
		return "excluded"
	case !inRoles.Has(number) && !a.request.Undecided:
		return fmt.Sprintf("in role %q, which roles does not list", a.pool.RoleOf(number))
	case a.pool.static.Has(number) && s.Number.Value == 0:
		return "static, so a block grows into it only when its first number is pinned"
	}
	return ""
}

func (a *allocation) checkAgainstNeighbours(wanting []settlement) {
	for _, s := range wanting {
		taken := a.among(s, a.neighbours.Taken.Has)
		if taken.Empty() {
			continue
		}
		number := taken.Span().Start
		if owned := a.request.Owned.Grants[s.Name]; owned.Start == s.block.Start {
			a.problems.Errorf(s.At, "Block cannot grow",
				"%s has %s and never moves, but port %d belongs to %s. Keep its size, or pin it to the start of %d free ports.",
				s.place(), owned.Block, number, a.neighbours.Owner(number), s.block.Size)
			continue
		}
		a.problems.Errorf(s.At, "Port is taken",
			"%s needs %s, but port %d belongs to %s. Choose another number, or free that one first: "+
				"passing a port from one resource to another takes two applies.",
			s.place(), s.block, number, a.neighbours.Owner(number))
	}
}
