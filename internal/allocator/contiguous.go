package allocator

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// placeTogether places wants so that the owner has one unbroken range. A
// number that it drops stays with it, spare, while it lies inside the range.
func (a *allocation) placeTogether(pending []pick) {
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
	if a.problems.Failed() || a.result.Undecided {
		return
	}
	gaps := gapsIn(a.used)
	if missing := gaps.Minus(a.owned); !missing.Empty() {
		a.problems.Errorf(problem.Path{"contiguous"}, "Ports are not contiguous",
			"The ports are %s, which leaves out %s, and no port moves unasked. "+
				"Pin them to neighbouring numbers, or remove contiguous.", list(a.used), list(missing))
	}
	a.result.Spare = slices.Collect(gaps.Blocks())
}

// anyUnplaceable reports whether some want has neither a grant nor a size to
// pick by, in which case the range's shape is unknown.
func (a *allocation) anyUnplaceable(pending []pick) bool {
	return a.request.Partial || len(a.result.Grants)+len(pending) < len(a.request.Wants)
}

func gapsIn(set ports.Set) ports.Set { return ports.SetOf(set.Span()).Minus(set) }

// startRange places the first range of an owner, in the order of its ports'
// names. A hash places it like a single port, which leaves it room to grow.
func (a *allocation) startRange(pending []pick) {
	slices.SortFunc(pending, byName)
	whole := pick{Want: pending[0].Want}
	for _, p := range pending {
		whole.size += p.size
	}
	vacant := a.vacancies()
	if a.repeatPicks(pending, vacant.offer, false) {
		return
	}
	block, found := a.search(vacant, whole, false)
	if !found {
		a.refuseFull(pending, vacant)
		return
	}
	next := block.Start
	for _, p := range pending {
		a.grantPicked(p.Name, ports.Block{Start: next, Size: p.size}, false)
		next += p.size
	}
}

// extendRange fills the range's gaps, then grows it at either end.
func (a *allocation) extendRange(pending []pick) {
	spare := a.owned.Intersect(ports.SetOf(a.used.Span()))
	reachable := a.pool.inRoles(a.request.Roles).Minus(a.pool.static).Minus(a.blocked()).Union(spare)
	unpromised := reachable.Minus(a.neighbours.Promised)
	free := unpromised.Minus(a.neighbours.Held)

	if a.repeatPicks(pending, reachable.Covers, true) {
		return
	}
	for _, p := range pending {
		block, found := gapsIn(a.used).Intersect(reachable).FirstFit(0, p.size)
		span := a.used.Span()
		above, below := ports.Block{Start: span.Last() + 1, Size: p.size}, ports.Block{Start: span.Start - p.size, Size: p.size}
		for _, candidates := range []ports.Set{free, unpromised, reachable} {
			for _, end := range []ports.Block{above, below} {
				if !found && candidates.Covers(end) {
					block, found = end, true
				}
			}
		}
		if !found {
			a.problems.Errorf(p.At, "Range cannot grow",
				"The contiguous range %s has no room for %q: above it, %s; below it, %s. "+
					"Pin the ports to a free range, or remove contiguous.",
				span, p.Name, a.obstacle(above, reachable), a.obstacle(below, reachable))
			return
		}
		a.grantPicked(p.Name, block, true)
	}
}

// repeatPicks grants the earlier picks, if together they still close the range.
func (a *allocation) repeatPicks(pending []pick, available func(ports.Block) bool, forced bool) bool {
	used := a.used.Clone()
	for _, p := range pending {
		block := a.preferred(p)
		if !available(block) || used.Touches(block) {
			return false
		}
		used.Add(block)
	}
	if !gapsIn(used).Minus(a.owned).Empty() {
		return false
	}
	for _, p := range pending {
		a.grantPicked(p.Name, a.preferred(p), forced)
	}
	return true
}

func (a *allocation) obstacle(block ports.Block, reachable ports.Set) string {
	for number := range block.All() {
		if !reachable.Has(number) && a.neighbours.Taken.Has(number) {
			return "port " + ports.One(number).String() + " belongs to " + a.neighbours.Owner(number)
		}
	}
	return "the pool cannot give " + block.String()
}
