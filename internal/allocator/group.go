package allocator

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// group is wants that are placed together: a leader, and then those that follow
// it, directly or through others. Most wants are a group of one.
type group []member

// member is a want in its group.
type member struct {
	*Want
	// offset is how far its first number lies from the leader's.
	offset maybe.Int
	// size is the want's or, if that is unknown, a stand-in. It is 0 if there is none.
	size int
}

func (g group) leader() member { return g[0] }

// blockAt returns the member's numbers, given the leader's first.
func (m member) blockAt(start int) ports.Block {
	return ports.Block{Start: start + m.offset.Value, Size: max(m.size, 1)}
}

func (m member) follower() bool { return m.Follows.Value != "" }

// extent returns the smallest block that covers the group, with the leader at 0.
func (g group) extent() ports.Block {
	first, last := 0, 0
	for _, m := range g {
		first, last = min(first, m.offset.Value), max(last, m.blockAt(0).Last())
	}
	return ports.Between(first, last)
}

// pickable reports whether all that a pick depends on is known.
func (g group) pickable() bool {
	return !slices.ContainsFunc(g, func(m member) bool {
		return m.Number.Unknown || m.offset.Unknown || m.size == 0 || m.Align.Unknown || m.Role.Unknown
	})
}

// groupWants returns the wants in their groups, and refuses shapes that no
// number could satisfy.
func (a *allocation) groupWants() []group {
	wants := a.request.Wants
	followers := map[string][]*Want{}
	for i, want := range wants {
		if want.Follows.Value != "" {
			followers[want.Follows.Value] = append(followers[want.Follows.Value], &wants[i])
		}
	}
	// The groups are slices of one array, since a table may have 65,535 of them.
	members, groups := make([]member, 0, len(wants)), make([]group, 0, len(wants))
	for i, want := range wants {
		if want.Follows.Value != "" {
			continue
		}
		first := len(members)
		members = append(members, a.memberOf(&wants[i], maybe.Of[int]{Unknown: want.Follows.Unknown}))
		for next := first; next < len(members); next++ {
			followed := members[next]
			for _, follower := range followers[followed.Name] {
				offset := maybe.UnknownIf(followed.offset.Unknown || follower.Offset.Unknown, followed.offset.Value+follower.Offset.Value)
				members = append(members, a.memberOf(follower, offset))
			}
			delete(followers, followed.Name)
		}
		groups = append(groups, members[first:len(members):len(members)])
		a.checkOffsets(members[first:])
	}
	a.refuseCycle(followers)
	return groups
}

func (a *allocation) memberOf(want *Want, offset maybe.Int) member {
	return member{Want: want, offset: offset, size: cmp.Or(want.Size.Value, a.previous[want.Name].Size, want.LikelySize)}
}

// refuseCycle explains why some followers have no leader: they follow each other
// in a cycle, or follow a port that is not among the wants.
func (a *allocation) refuseCycle(unreached map[string][]*Want) {
	if len(unreached) == 0 {
		return
	}
	byName := map[string]*Want{}
	var want *Want
	for _, followers := range unreached {
		for _, follower := range followers {
			byName[follower.Name] = follower
			if want == nil || follower.Name < want.Name {
				want = follower
			}
		}
	}
	var path []string
	visited := map[string]bool{}
	for !visited[want.Name] {
		visited[want.Name], path = true, append(path, want.Name)
		if byName[want.Follows.Value] == nil {
			a.problems.Errorf(want.At.Key("follows"), "Port follows no port", "%s follows %q, which takes no number from the pool.", want.label(), want.Follows.Value)
			return
		}
		want = byName[want.Follows.Value]
	}
	a.problems.Errorf(want.At.Key("follows"), "Ports follow each other",
		"Through follows, %s would come after itself (the cycle has %s), so no number comes first. Remove follows from one of them.",
		want.label(), problem.JoinQuoted(path[slices.Index(path, want.Name):]))
}

// checkOffsets refuses a group that is wider than all ports, or overlaps itself.
func (a *allocation) checkOffsets(g group) {
	if len(g) == 1 {
		return
	}
	extent := g.extent()
	if extent.Size > ports.Max {
		farthest := slices.MaxFunc(g[1:], func(x, y member) int { return cmp.Compare(x.distance(), y.distance()) })
		a.problems.Errorf(farthest.At.Key("offset"), "Offset past the last port",
			"%s and the ports that follow it would span %d numbers, and there are %d. Lower the offset or the size of %s.",
			g.leader().label(), extent.Size, ports.Max, farthest.label())
		return
	}
	var occupied byProtocol
	for _, m := range g {
		if m.offset.Unknown || m.Protocols == 0 {
			continue
		}
		block := m.blockAt(1 - extent.Start)
		if m.Size.Unknown {
			block.Size = 1
		}
		if occupied.touches(m.Protocols, block) {
			a.problems.Errorf(m.At.Key("offset"), "Port asked for twice",
				"With offset %d, %s falls on %s or another port that follows it. Give it an offset that clears them, or another protocol.",
				m.Offset.Value, m.label(), g.leader().label())
			return
		}
		occupied.add(m.Protocols, block)
	}
}

// distance is how far from the leader's first number the member reaches.
func (m member) distance() int { return max(-m.offset.Value, m.blockAt(0).Last()) }
