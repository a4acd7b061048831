package allocator

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// placement is a want whose numbers are fixed: pinned, owned, or implied by follows.
type placement struct {
	*Want
	block ports.Block
	// stays says that the start is fixed only because the want already has it.
	stays bool
}

func (p placement) String() string {
	switch {
	case p.stays:
		return fmt.Sprintf("%s (which has %s, and never moves)", p.label(), p.block)
	case p.Follows.Value != "":
		return fmt.Sprintf("%s (%s, since it follows %q)", p.label(), p.block, p.Follows.Value)
	}
	return fmt.Sprintf("%s (%s)", p.label(), p.block)
}

// label names a want in messages.
func (w *Want) label() string {
	if len(w.At) > 1 && w.At[1] == w.Name {
		return w.At.String()
	}
	return w.quotedName()
}

func (w *Want) quotedName() string { return cmp.Or(w.Owner, problem.Quote(w.Name)) }

// separateFixed returns the wants whose numbers are fixed, and the groups that
// need a pick. A want that is in neither depends on an unknown value.
func (a *allocation) separateFixed(groups []group) (fixed []placement, pending []group) {
	fixed = make([]placement, 0, len(a.previous))
	for _, g := range groups {
		start, stays, decided := a.fixedStart(g)
		picking := !decided && g.pickable()
		if picking {
			pending = append(pending, g)
		}
		for i, m := range g {
			a.result.Undecided = a.result.Undecided || m.Size.Unknown
			implied := decided && !m.offset.Unknown
			switch {
			case m.Number.Value != 0:
				if implied && m.Number.Value != m.blockAt(start).Start {
					a.refuseOffset(m, placement{g.leader().Want, g.leader().blockAt(start), stays})
				}
				fixed = append(fixed, placement{Want: m.Want, block: ports.Block{Start: m.Number.Value, Size: max(m.size, 1)}})
			case implied && !m.Number.Unknown:
				fixed = append(fixed, placement{Want: m.Want, block: m.blockAt(start), stays: stays && i == 0})
			case !picking:
				a.result.Undecided = true
				a.markUsed(0, a.previous[m.Name].Block)
			}
		}
	}
	return fixed, pending
}

// fixedStart returns a leader's first number if it is fixed. That
// is its pin, or else the number it has, or else what a follower's pin implies.
func (a *allocation) fixedStart(g group) (start int, stays, decided bool) {
	leader := g.leader()
	previous, had := a.previous[leader.Name]
	switch {
	case leader.Number.Value != 0:
		return leader.Number.Value, false, true
	case leader.Number.Unknown, leader.offset.Unknown:
		return 0, false, false
	case had && !a.request.ChangesPool:
		return previous.Start, true, true
	}
	for _, m := range g[1:] {
		if m.Number.Value != 0 && !m.offset.Unknown {
			return m.Number.Value - m.offset.Value, false, true
		}
	}
	return 0, false, false
}

func (a *allocation) refuseOffset(m member, leader placement) {
	a.problems.Errorf(m.At.Key("follows"), "Pin disagrees with follows",
		"%s is pinned to %d, but following %s puts it at %d. Remove its pin, or pin both to numbers %d apart.",
		m.label(), m.Number.Value, leader, m.blockAt(leader.block.Start).Start, m.offset.Value)
}

// grantFixed grants fixed numbers, and checks those whose use is new to the owner.
func (a *allocation) grantFixed(fixed []placement) {
	var fresh []placement
	var asked byProtocol
	for i, p := range fixed {
		if !p.block.Valid() {
			a.refuseOutOfRange(p)
			continue
		}
		if p.Protocols != 0 {
			if asked.touches(p.Protocols, p.block) {
				a.refuseTwice(p, fixed[:i])
				return
			}
			asked.add(p.Protocols, p.block)
		}
		a.checkShape(p)
		a.grant(p.Want, p.block)
		if !a.owned.uses.covers(p.Protocols, p.block) {
			fresh = append(fresh, p)
			a.addFixed(p.Name, p.block, p.Protocols)
		}
	}
	a.checkAgainstPool(fresh)
	for _, p := range fresh {
		a.checkAgainstNeighbours(p)
	}
}

func (a *allocation) refuseOutOfRange(p placement) {
	switch {
	case p.Number.Value != 0 || p.stays:
		RefuseOverrun(&a.problems, p.At, p.label(), p.block)
	case p.Follows.Value != "":
		a.problems.Errorf(p.At.Key("offset"), "Offset past the last port",
			"%s follows %q with offset %d, which gives %s, and ports run from 1 to %d. Change the offset, or pin %[2]q to another number.",
			p.label(), p.Follows.Value, p.Offset.Value, p.block, ports.Max)
	default:
		a.problems.Errorf(p.At, "Offset past the last port",
			"The pin of a port that follows %s puts it at %s, and ports run from 1 to %d. Change that pin or its offset.", p.label(), p.block, ports.Max)
	}
}

// RefuseOverrun reports that the block of a named port ends past the last port.
func RefuseOverrun(problems *problem.List, at problem.Path, port string, block ports.Block) {
	problems.Errorf(at, "Block past the last port",
		"%s would end at %d, and ports stop at %d. Lower its size or its number.", port, block.Last(), ports.Max)
}

func (a *allocation) refuseTwice(second placement, earlier []placement) {
	for _, first := range earlier {
		numbers, shared := first.block.Intersect(second.block), first.Protocols&second.Protocols
		if shared == 0 || numbers.Size == 0 {
			continue
		}
		at, protocol := second.At, ""
		if second.stays {
			at = first.At
		}
		if shared != ports.AllProtocols {
			protocol = "/" + shared.String()
		}
		a.problems.Errorf(at, "Port asked for twice",
			"Both %s and %s need port %d%s. Give one of them another number.", first, second, numbers.Start, protocol)
		return
	}
}

// checkShape refuses a start that breaks align, and warns where a port has just
// been given a role that its number is not in.
func (a *allocation) checkShape(p placement) {
	if !p.aligned(p.block.Start) {
		a.problems.Errorf(p.At.Key("align"), "Port is not aligned",
			"%s does not start at a multiple of %d. Pin it to one that does, or remove align.", p, p.Align.Value)
	}
	if p.stays && p.Role.Value != "" && a.roleChanged(p.Want) && a.pool != nil && !a.allowedFor(p.Want, true).Covers(p.block) {
		followers := ""
		if len(a.request.Wants) > 1 {
			followers = " Any ports that follow it move too, and need a role that has their numbers."
		}
		a.problems.Warnf(p.roleAt(), "Port stays outside its role",
			"%s is not in role %q. To move it there, pin it to one of %s.%s", p, p.Role.Value, describeRuns(a.allowedFor(p.Want, true)), followers)
	}
}

// numbersWhere returns the numbers of a block that match.
func numbersWhere(block ports.Block, match func(number int) bool) ports.Set {
	var found ports.Set
	for number := range block.All() {
		if match(number) {
			found.Add(ports.One(number))
		}
	}
	return found
}

const maxSizeHint = " A block that is placed with max_size can always grow that far."

// grows reports whether new numbers of a want extend a block that it owns.
func (a *allocation) grows(p placement) bool {
	return a.previous[p.Name].Start == p.block.Start && !a.request.ChangesPool
}

// checkAgainstPool lists, in one error, every new number that the pool cannot give.
func (a *allocation) checkAgainstPool(fresh []placement) {
	if a.pool == nil {
		return
	}
	var at problem.Path
	var refusals []string
	hint := ""
	for _, p := range fresh {
		refused := numbersWhere(p.block, func(number int) bool { return !a.owned.numbers.Has(number) && a.whyNotInPool(p, number) != "" })
		if refused.Empty() {
			continue
		}
		at = p.At
		if len(refusals) > 0 {
			at = p.At[:1]
		}
		if a.grows(p) {
			hint = maxSizeHint
		}
		port := p.label()
		if p.Follows.Value != "" {
			port += fmt.Sprintf(", which follows %q", p.Follows.Value)
		}
		refusals = append(refusals, fmt.Sprintf("  - %s for %s: %s", describeRuns(refused), port, a.whyNotInPool(p, refused.Span().Start)))
	}
	if len(refusals) > 0 {
		a.problems.Errorf(at, "Ports not available",
			"These ports cannot come from %s, which has %s:\n%s\n\nAsk for other numbers, or change its definition.%s",
			a.pool.label, describeRuns(a.pool.ports), strings.Join(refusals, "\n"), hint)
	}
}

// whyNotInPool returns "" if the pool's definition lets a want have a number.
func (a *allocation) whyNotInPool(p placement, number int) string {
	roleKnown := !p.Role.Unknown && (p.Role.Value != "" || !a.request.Undecided)
	switch {
	case !a.pool.ports.Has(number):
		return "outside its ports"
	case a.pool.exclude.Has(number):
		return "excluded"
	case roleKnown && !a.allowedFor(p.Want, true).Has(number):
		return p.whyNotInRole(a.pool.RoleOf(number))
	case a.pool.static.Has(number) && p.stays:
		return "static, so a block grows into it only when its first number is pinned"
	}
	return ""
}

// firstClash returns the lowest number of a block whose new use is sure to clash, or 0.
func (a *allocation) firstClash(block ports.Block, protocols ports.Protocols) int {
	taken := a.certainlyTaken(protocols)
	for number := range block.All() {
		if taken.Has(number) && !a.owned.uses.covers(protocols, ports.One(number)) {
			return number
		}
	}
	return 0
}

func (a *allocation) checkAgainstNeighbours(p placement) {
	number := a.firstClash(p.block, p.Protocols)
	if number == 0 {
		return
	}
	rival := a.rivalAt(number, p.Protocols)
	switch {
	case a.owned.numbers.Has(number):
		a.problems.Errorf(p.At, "Ports would clash",
			"With its new addresses or protocol, %s would use port %d (%s) where it belongs to %s. No port moves unasked: "+
				"pin one of the two to another number, or undo the change. Passing a port from one resource to another takes two applies.",
			cmp.Or(a.request.Owner, "this resource"), number, p.label(), rival)
	case a.grows(p):
		a.problems.Errorf(p.At, "Block cannot grow",
			"%s has %s and never moves, but port %d belongs to %s. Keep its size, or pin it to the start of %d free ports.%s",
			p.label(), a.previous[p.Name].Block, number, rival, p.block.Size, maxSizeHint)
	case p.Follows.Value != "":
		a.problems.Errorf(p.At.Key("offset"), "Port is taken",
			"%s follows %q, so it needs %s, but port %d belongs to %s. Pin %[2]q to a number that leaves both free, or change the offset.%[6]s",
			p.label(), p.Follows.Value, p.block, number, rival, a.adviseSharing(p))
	default:
		a.problems.Errorf(p.At, "Port is taken",
			"%s needs %s, but port %d belongs to %s. Choose another number, or free that one first: "+
				"passing a port from one resource to another takes two applies.%s",
			p.label(), p.block, number, rival, a.adviseSharing(p))
	}
}

// adviseSharing gives the narrowest unique_per under which a taken port could be
// shared, or "" if there is none.
func (a *allocation) adviseSharing(p placement) string {
	if a.neighbours.WouldClash == nil || a.pool == nil {
		return ""
	}
	for _, rule := range []UniquePer{{Address: true, Protocol: a.rule.Protocol}, {Address: a.rule.Address, Protocol: true}, {Address: true, Protocol: true}} {
		if rule != a.rule && !a.neighbours.WouldClash(rule, p.block, a.widestUse(p.Protocols)) {
			return fmt.Sprintf(" With unique_per = %s on the pool, both could have it.", rule)
		}
	}
	return ""
}
