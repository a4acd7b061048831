package allocator

import "slices"

// preferredStart returns where an earlier plan put a group, or else the start
// that lets one of its followers stay where it is, or else 0.
func (a *allocation) preferredStart(g group) int {
	if start := a.request.Preferred[g.leader().Name]; start != 0 {
		return start
	}
	for _, m := range g[1:] {
		if previous, had := a.previous[m.Name]; had {
			return previous.Start - m.offset.Value
		}
	}
	return 0
}

// checkFollowers refuses a follows or an offset that would move an owned port.
// A follower may move only if it is pinned, or if a pin moves its leader.
func (a *allocation) checkFollowers(g group) {
	if len(g) == 1 || a.request.ChangesPool || a.leaderIsRepinned(g) {
		return
	}
	for _, m := range g[1:] {
		previous, had := a.previous[m.Name]
		grant, decided := a.result.Grants[m.Name]
		if had && decided && grant.Start != previous.Start && m.Number.Value == 0 {
			a.problems.Errorf(m.At.Key("follows"), "Port would move",
				"%s has %s, and following %q would put it at %s. No port moves unasked: pin it to %d for one apply, or undo the change.",
				m.label(), previous.Block, m.Follows.Value, grant.Block, grant.Start)
		}
	}
}

func (a *allocation) leaderIsRepinned(g group) bool {
	moves := func(m member) bool { return a.result.Grants[m.Name].Start != a.previous[m.Name].Start }
	return moves(g.leader()) && slices.ContainsFunc(g, func(m member) bool { return m.Number.Value != 0 && moves(m) })
}
