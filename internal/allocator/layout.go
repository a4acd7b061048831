package allocator

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// layout is an order of groups within a new range, whose positions count from 1.
type layout struct {
	used ports.Set
	// aligned has, for each align, a position that must be a multiple of it.
	aligned map[int]int
}

// layOut joins groups into one with no gap, if it can. Each position goes to the
// first group that fits there: aligned ones first, then those with gaps of their
// own, and then by name.
func layOut(groups []group) (whole group, unbroken bool) {
	waiting := slices.SortedFunc(slices.Values(groups), func(first, second group) int {
		x, y := first.leader(), second.leader()
		return cmp.Or(cmp.Compare(max(y.Align.Value, 1), max(x.Align.Value, 1)), cmp.Compare(second.gaps(), first.gaps()), cmp.Compare(x.Name, y.Name))
	})
	l := layout{aligned: map[int]int{}}
	next, origin := 1, 0
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(g group) bool { return l.fits(g, next-g.extent().Start) })
		if i < 0 {
			return nil, false
		}
		start := next - waiting[i].extent().Start
		origin = cmp.Or(origin, start)
		for _, m := range waiting[i] {
			l.add(m, start)
			m.offset.Value += start - origin
			whole = append(whole, m)
		}
		copy(waiting[1:], waiting[:i]) // Usually i is 0, and slices.Delete would move all the others.
		waiting = waiting[1:]
		for l.used.Has(next) {
			next++
		}
	}
	return whole, Gaps(l.used).Empty()
}

func (l *layout) add(m member, start int) {
	block := m.blockAt(start)
	l.used.Add(block)
	l.aligned[max(m.Align.Value, 1)] = block.Start
}

// fits reports whether a group's leader can have a position. The range's first
// number is not chosen yet. One exists that satisfies every align if, for each two
// aligned ports, the greatest common divisor of their aligns divides their distance.
func (l *layout) fits(g group, start int) bool {
	for _, m := range g {
		block := m.blockAt(start)
		if !block.Valid() || l.used.Touches(block) {
			return false
		}
		for align, position := range l.aligned {
			if (block.Start-position)%greatestCommonDivisor(align, max(m.Align.Value, 1)) != 0 {
				return false
			}
		}
	}
	return true
}

// gaps counts the numbers within a group's extent that its members leave.
func (g group) gaps() int {
	gaps := g.extent().Size
	for _, m := range g {
		gaps -= m.blockAt(0).Size
	}
	return max(gaps, 0)
}

func greatestCommonDivisor(x, y int) int {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}
