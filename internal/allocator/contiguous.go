package allocator

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// placeTogether places groups so that the owner has one unbroken range. If
// it drops a port in the middle, it keeps that number as a spare.
func (a *allocation) placeTogether(pending []group) {
	if a.result.Undecided && a.anyUnplaceable(pending) {
		return
	}
	switch {
	case len(pending) == 0:
	case a.used.Empty():
		a.startRange(pending)
	default:
		a.extendRange(pending)
	}
	if !a.problems.Failed() && !a.result.Undecided {
		a.grantSpare()
	}
}

// anyUnplaceable reports whether some want has neither a grant nor a size to
// pick by, in which case the range's shape is unknown.
func (a *allocation) anyUnplaceable(pending []group) bool {
	placeable := len(a.result.Grants)
	for _, g := range pending {
		placeable += len(g)
	}
	return a.request.WantsUnknown || placeable < len(a.request.Wants)
}

// allProtocols returns those of all the wants, or 0 if some are unknown.
func (a *allocation) allProtocols() ports.Protocols {
	var all ports.Protocols
	for _, want := range a.request.Wants {
		if want.Protocols == 0 {
			return 0
		}
		all |= want.Protocols
	}
	return all
}

// grantSpare gives the owner the gaps in its range. It refuses a gap that the
// owner did not already have.
func (a *allocation) grantSpare() {
	at, gaps := problem.Path{"contiguous"}, Gaps(a.used)
	if missing := gaps.Minus(a.request.Owned.Numbers()); !missing.Empty() {
		a.problems.Errorf(at, "Ports are not contiguous",
			"The ports are %s, which leaves out %s, and no port moves unasked. "+
				"Pin them to neighbouring numbers, or remove contiguous.", describeRuns(a.used), describeRuns(missing))
		return
	}
	a.result.Spare = slices.Collect(gaps.Blocks())
	protocols := a.allProtocols()
	for _, block := range a.result.Spare {
		if a.owned.uses.covers(protocols, block) {
			continue
		}
		a.addFixed("", block, protocols)
		const advice = "Pin the ports to a free range, or remove contiguous."
		if number := a.firstClash(block, protocols); number != 0 {
			a.problems.Errorf(at, "Ports would clash", "The contiguous range %s includes port %d, which belongs to %s. %s",
				a.used.Span(), number, a.rivalAt(number, protocols), advice)
		} else if a.request.ChangesPool && a.pool != nil && !a.pool.usable.Covers(block) {
			a.problems.Errorf(at, "Ports not available", "The contiguous range %s includes %s, which %s cannot give. %s",
				a.used.Span(), block, a.pool.label, advice)
		}
	}
}

// startRange places the first range of an owner. Hash does not pack it at the
// top like a block, so that it has room to grow.
func (a *allocation) startRange(pending []group) {
	p := a.newPicker()
	if earlier := a.earlierStarts(pending, func(g group, start int) bool { return p.space.fits(g, start, lastResort) }); earlier != nil {
		for i, g := range pending {
			a.grantPicked(g, choice{start: earlier[i]})
		}
		return
	}
	whole, unbroken := layOut(pending)
	if !unbroken {
		a.problems.Errorf(problem.Path{"contiguous"}, "Ports are not contiguous",
			"No order was found in which ports of these sizes, with their align and offset, make one unbroken range. "+
				"Add ports to fill the gaps, pin them to neighbouring numbers, or remove contiguous.")
		return
	}
	q := query{group: whole, run: whole.extent().Size}
	if slices.ContainsFunc(whole, func(m member) bool { return m.follower() || m.Role.Value != "" }) {
		q.run = whole.leader().size // The other members may lie in other roles.
	}
	served := p.place(q)
	if !served {
		a.refuseFull([]group{whole}, p.space)
	}
}

// earlierStarts returns where an earlier plan put each group, or nil unless all
// of them still fit and together close the range.
func (a *allocation) earlierStarts(pending []group, fits func(g group, start int) bool) []int {
	used := a.used.Clone()
	starts := make([]int, len(pending))
	for i, g := range pending {
		starts[i] = a.request.Preferred[g.leader().Name]
		if !fits(g, starts[i]) || slices.ContainsFunc(g, func(m member) bool { return used.Touches(m.blockAt(starts[i])) }) {
			return nil
		}
		for _, m := range g {
			used.Add(m.blockAt(starts[i]))
		}
	}
	if !Gaps(used).Minus(a.request.Owned.Numbers()).Empty() {
		return nil
	}
	return starts
}

// growingRange is a range that is being extended.
type growingRange struct {
	*allocation
	protocols ports.Protocols
	rivals    Rivals
	// spare is the numbers in the range that the owner had. Any of its ports
	// may take one, even if the pool has since excluded it or changed its role.
	spare ports.Set
}

// extendRange fills the range's gaps, then grows it at either end.
func (a *allocation) extendRange(pending []group) {
	slices.SortFunc(pending, a.hardestFirst)
	r := growingRange{allocation: a, protocols: a.allProtocols(), spare: a.owned.numbers.Intersect(ports.SetOf(a.used.Span()))}
	r.rivals = a.possibleRivals(r.protocols)
	earlier := a.earlierStarts(pending, func(g group, start int) bool { return r.fits(g, start) })
	for i, g := range pending {
		var start int
		if earlier != nil {
			start = earlier[i]
		} else {
			start = r.bestStart(g)
		}
		switch {
		case start != 0:
			a.grantPicked(g, choice{start: start})
		case a.rivalsUnknown(r.protocols):
			a.result.Undecided = true
			return
		default:
			r.refuse(g)
			return
		}
	}
}

// fits reports whether a group can start at a number without touching the sets to avoid.
func (r growingRange) fits(g group, start int, avoid ...ports.Set) bool {
	for _, m := range g {
		block := m.blockAt(start)
		if !block.Valid() || !m.aligned(block.Start) || r.used.Touches(block) || r.rivals.Taken.Touches(block) {
			return false
		}
		allowed := r.allowedFor(m.Want, m.follower())
		for number := range block.All() {
			givable := r.spare.Has(number) || allowed.Has(number) && r.pool.usable.Has(number)
			if !givable || slices.ContainsFunc(avoid, func(set ports.Set) bool { return set.Has(number) }) {
				return false
			}
		}
	}
	return true
}

// ends returns the blocks that a group would take just above and just below the range.
func (r growingRange) ends(g group) (above, below ports.Block) {
	span, size := r.used.Span(), g.extent().Size
	return ports.Block{Start: span.Last() + 1, Size: size}, ports.Block{Start: span.Start - size, Size: size}
}

// bestStart returns 0 if the group fits neither in a gap nor at an end.
func (r growingRange) bestStart(g group) int {
	extent := g.extent()
	first, found := scanUp(Gaps(r.used), 0, extent.Size, func(first int) bool { return r.fits(g, first-extent.Start) })
	if found {
		return first - extent.Start
	}
	above, below := r.ends(g)
	for _, avoid := range [][]ports.Set{{r.rivals.Promised, r.rivals.Held}, {r.rivals.Promised}, nil} {
		for _, end := range []ports.Block{above, below} {
			if start := end.Start - extent.Start; r.fits(g, start, avoid...) {
				return start
			}
		}
	}
	return 0
}

func (r growingRange) refuse(g group) {
	above, below := r.ends(g)
	r.problems.Errorf(g.leader().At, "Range cannot grow",
		"The contiguous range %s has no room for %q: above it, %s; below it, %s. Pin the ports to a free range, or remove contiguous.",
		r.used.Span(), g.leader().Name, r.obstacle(g, above), r.obstacle(g, below))
}

func (r growingRange) obstacle(g group, block ports.Block) string {
	for number := range block.All() {
		if r.rivals.Taken.Has(number) {
			return fmt.Sprintf("port %d belongs to %s", number, r.rivalAt(number, r.protocols))
		}
	}
	if leader, start := g.leader(), block.Start-g.extent().Start; !leader.aligned(start) {
		return fmt.Sprintf("%d is not a multiple of %d", start, leader.Align.Value)
	}
	return "the pool cannot give " + block.String()
}
