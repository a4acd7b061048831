package allocator

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// mostPassed bounds Fresh.Passed.
const mostPassed = 4

// picker places groups one after another, and keeps track of the room that is left.
type picker struct {
	*allocation
	space *freeSpace
	// withoutPromises is the room that there would be if nothing were Promised.
	withoutPromises *freeSpace
	// bestCase is the room that there is if unknown addresses and protocols clash
	// with as little as they can.
	bestCase *freeSpace
}

func (a *allocation) newPicker() *picker {
	withoutPromises := func(use Use) Rivals {
		rivals := a.against(use)
		rivals.Promised = ports.Set{}
		return rivals
	}
	bestCase := func(use Use) Rivals { return Rivals{Taken: a.certainlyTaken(use.Protocols)} }
	return &picker{allocation: a, space: a.newFreeSpace(a.against), withoutPromises: a.newFreeSpace(withoutPromises), bestCase: a.newFreeSpace(bestCase)}
}

// placeApart places each group on its own. Earlier picks come first, so that no
// new pick takes one of them.
func (a *allocation) placeApart(pending []group) {
	slices.SortFunc(pending, a.hardestFirst)
	a.result.Fresh = slices.Grow(a.result.Fresh, len(pending))
	p := a.newPicker()
	var rest, unserved []group
	for _, g := range pending {
		if start := p.preferredStart(g); p.space.fits(g, start, lastResort) {
			p.take(g, choice{start: start})
		} else {
			rest = append(rest, g)
		}
	}
	for _, g := range rest {
		size := g.leader().size
		served := p.place(query{group: g, run: size, packed: size > 1})
		if !served {
			unserved = append(unserved, g)
		}
	}
	if len(unserved) > 0 {
		a.refuseFull(unserved, p.space)
	}
}

// hardestFirst orders groups so that one with few places to go is not crowded
// out by one with many.
func (a *allocation) hardestFirst(first, second group) int {
	x, y := first.leader(), second.leader()
	// More protocols make a port harder to place only if the pool is unique per protocol.
	protocols := func(m member) int {
		return bits.OnesCount8(uint8(orEvery(a.rule.relevant(Use{Protocols: m.Protocols}).Protocols)))
	}
	return cmp.Or(
		cmp.Compare(len(second), len(first)),
		cmp.Compare(y.size, x.size),
		cmp.Compare(max(y.Align.Value, 1), max(x.Align.Value, 1)),
		cmp.Compare(y.Role.Value, x.Role.Value),
		cmp.Compare(protocols(y), protocols(x)),
		cmp.Compare(y.Avoid.Len(), x.Avoid.Len()),
		cmp.Compare(x.Name, y.Name),
	)
}

// place grants a group the best room that there is. It reports false only if
// there is none, whatever the unknown values turn out to be.
func (p *picker) place(q query) bool {
	if start, found := p.space.search(q); found {
		p.take(q.group, choice{start: start, passed: p.passed(q, start)})
		return true
	}
	if !slices.ContainsFunc(q.group, func(m member) bool { return p.rivalsUnknown(p.space.protocolsOf(m)) }) {
		return false
	}
	_, mayFit := p.bestCase.search(q)
	p.result.Undecided = p.result.Undecided || mayFit
	return mayFit
}

// passed returns the starts that a search would take before the chosen one if
// nothing were Promised.
func (p *picker) passed(q query, chosen int) []int {
	if p.against(Use{}).Promised.Empty() {
		return nil
	}
	for len(q.skipped) < mostPassed {
		start, found := p.withoutPromises.search(q)
		if !found || start == chosen {
			break
		}
		q.skipped = append(q.skipped, start)
	}
	return q.skipped
}

func (p *picker) take(g group, chosen choice) {
	p.grantPicked(g, chosen)
	for _, m := range g {
		for _, s := range []*freeSpace{p.space, p.withoutPromises, p.bestCase} {
			s.remove(m.blockAt(chosen.start), m.Protocols)
		}
	}
}
