package allocator

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// keepMoved grants each group the numbers that it had in another pool, if this
// one can give them, and returns the groups that still need a pick.
func (a *allocation) keepMoved(pending []group) []group {
	var rest []group
	for _, g := range pending {
		leader := g.leader()
		previous, had := a.previous[leader.Name]
		if !had {
			rest = append(rest, g)
			continue
		}
		switch obstacle := a.obstacleToKeeping(g, previous.Start); {
		case obstacle.Unknown:
			a.result.Undecided = true
			for _, m := range g {
				a.markUsed(0, a.previous[m.Name].Block)
			}
		case obstacle.Value == "":
			a.grantFromOldPool(g, previous.Start)
		case maybe.Is(a.obstacleToKeeping(a.beforeGrowth(g), previous.Start), ""):
			a.problems.Errorf(leader.At, "Block cannot grow",
				"%s can keep %s in %s, but cannot grow there: %s. Keep its size, or pin it to the start of %d free ports.",
				leader.label(), previous.Block, a.pool.label, obstacle.Value, leader.size)
		default:
			a.problems.Warnf(leader.At, "Port changes with its pool",
				"%s has %s, which it cannot keep in %s: %s. It gets another number. To keep this one, pin it, and free it there if another resource has it.",
				leader.label(), previous.Block, a.pool.label, obstacle.Value)
			rest = append(rest, g)
		}
	}
	return rest
}

// beforeGrowth returns a group in which no block is larger than it was.
func (a *allocation) beforeGrowth(g group) group {
	g = slices.Clone(g)
	for i, m := range g {
		if previous, had := a.previous[m.Name]; had {
			g[i].size = min(m.size, previous.Size)
		}
	}
	return g
}

func (a *allocation) grantFromOldPool(g group, start int) {
	for _, m := range g {
		block := m.blockAt(start)
		a.grant(m.Want, block)
		a.addFresh(Fresh{Name: m.Name, Block: block, FromOldPool: true}, m.Protocols)
	}
}

// obstacleToKeeping says why a group cannot start at a number, or is "" if it can.
// It ignores what this run has Promised or Asked, so that the order of calls
// cannot decide which port moves. The caller refuses a plan with such a clash.
func (a *allocation) obstacleToKeeping(g group, start int) maybe.String {
	if a.abandonRange {
		return maybe.Known("its contiguous range cannot be kept whole")
	}
	if earlier := a.request.Preferred[g.leader().Name]; a.request.MayBeApply && earlier != 0 && earlier != start {
		return maybe.Known(fmt.Sprintf("an earlier plan found it taken, and picked %d instead", earlier))
	}
	rivalsUnknown := false
	for _, m := range g {
		block := m.blockAt(start)
		switch {
		case !m.aligned(block.Start):
			return maybe.Known(fmt.Sprintf("%d is not a multiple of %d", block.Start, m.Align.Value))
		case m.Avoid.Touches(block) || a.usedFor.touches(m.Protocols, block):
			return maybe.Known(fmt.Sprintf("another of its ports needs %s", block))
		}
		taken, possible := a.certainlyTaken(m.Protocols), a.possibleRivals(m.Protocols)
		for number := range block.All() {
			switch refusal := a.whyNotInPool(placement{Want: m.Want}, number); {
			case refusal != "":
				return maybe.Known(fmt.Sprintf("port %d is %s", number, refusal))
			case taken.Has(number) && !possible.Asked.Has(number):
				return maybe.Known(fmt.Sprintf("port %d belongs to %s", number, a.rivalAt(number, m.Protocols)))
			case a.rivalsUnknown(m.Protocols) && (possible.Taken.Has(number) || possible.Promised.Has(number)):
				rivalsUnknown = true
			}
		}
	}
	return maybe.UnknownIf(rivalsUnknown, "")
}
