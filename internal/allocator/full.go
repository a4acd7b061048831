package allocator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// portCount says how many of the pool's ports are taken, excluded and so on, for one use.
type portCount struct {
	// address is "" for all of the owner's addresses together.
	address string
	counts  string
	free    int
}

// refuseFull says why there is no room for some groups. It explains only the first.
func (a *allocation) refuseFull(unserved []group, space *freeSpace) {
	var names []string
	short := 0
	for _, g := range unserved {
		for _, m := range g {
			names, short = append(names, m.quotedName()), short+m.size
		}
	}
	at := unserved[0].leader().At
	if len(names) > len(unserved[0]) || a.request.Contiguous && len(names) > 1 {
		at = at[:1]
	}
	summary, explanation := a.explainFull(unserved[0], space)
	a.problems.Errorf(at, summary, "There is no room in %s for %s (%s). %s", a.pool.label, problem.Join(names), problem.Count(short, "port"), explanation)
}

func (a *allocation) explainFull(g group, space *freeSpace) (summary, explanation string) {
	leader := g.leader()
	use := a.rule.relevant(a.widestUse(space.protocolsOf(leader)))
	size := problem.Count(a.pool.ports.Len(), "port")
	if use.Protocols != 0 {
		size += " for " + use.Protocols.String()
	}
	whole := a.portCount(leader.Want, use)
	account := fmt.Sprintf("It has %s: %s.", size, whole.counts)
	if len(use.Addresses) > 0 {
		account = fmt.Sprintf("On %s it has %s: %s.", problem.Join(use.Addresses), size, whole.counts)
	}

	if longest := space.longestRun(leader); longest > 0 {
		return explainShape(g, longest, account)
	}
	if len(use.Addresses) == 0 {
		account += a.nameFullRoles(leader.Want)
		if a.rule.Address && !a.request.Addresses.Unknown {
			account += " A service, a portplan_port, or an app that takes every address, needs a number that nobody has on any."
		}
		return "Pool is full", account + a.adviseFreeing(leader.Want)
	}

	const advice = "Widen the pool's ports, free some there, or use other addresses."
	hosts := a.portCountByAddress(leader.Want, use)
	if fullest := hosts[0]; fullest.free == 0 {
		return "Host is full", fmt.Sprintf("On %s it has %s: %s. %s", fullest.address, size, fullest.counts, advice)
	}
	spare := make([]string, len(hosts))
	for i, host := range hosts {
		spare[i] = fmt.Sprintf("%d on %s", host.free, host.address)
	}
	return "No port is free on every address",
		fmt.Sprintf("An app has one number on all its addresses. Of %s, the free ones are %s, but none is free on all. %s "+
			"To keep room for apps that run on many hosts, give them a role of their own, or pin them to static numbers.", size, problem.Join(spare), advice)
}

// nameFullRoles returns "" if the pool has only the default role.
func (a *allocation) nameFullRoles(want *Want) string {
	switch roles := a.rolesOf(want); {
	case len(a.pool.roles) == 1:
		return ""
	case len(roles) == 1:
		return fmt.Sprintf(" Role %q is full.", roles[0])
	default:
		return fmt.Sprintf(" Roles %s are full.", problem.JoinQuoted(roles))
	}
}

// adviseFreeing says who has the most of the numbers that a want could get.
func (a *allocation) adviseFreeing(want *Want) string {
	heaviest := ""
	if a.neighbours.Heaviest != nil {
		heaviest = a.neighbours.Heaviest(a.allowedFor(want, false).Intersect(a.pool.usable))
	}
	if heaviest == "" {
		return " Widen its ports, or free some first."
	}
	return fmt.Sprintf(" The most belong to %s. Widen its ports, or free some: portplan workspaces shows when each workspace last changed, "+
		"and portplan release --workspace frees the ports of one that is gone.", heaviest)
}

// explainShape is for a pool that has free numbers, but not where a group needs them.
func explainShape(g group, longestRun int, account string) (summary, explanation string) {
	var needs []string
	for _, m := range g {
		if m.follower() {
			needs = append(needs, fmt.Sprintf("%q needs a free port of its role at offset %d from %q", m.Name, m.Offset.Value, m.Follows.Value))
		}
		if m.Align.Value > 1 {
			needs = append(needs, fmt.Sprintf("%q must start at a multiple of %d", m.Name, m.Align.Value))
		}
	}
	if len(needs) > 0 {
		return "No room for the shape", fmt.Sprintf("%s No free number will do, since %s. Widen its ports, or change those keys.", account, problem.Join(needs))
	}
	return "No room for the block", fmt.Sprintf("%s The longest free run within one role has %s. Widen its ports. "+
		"If this plan's other ports are what breaks the runs up, pin the block to a number.", account, problem.Count(longestRun, "port"))
}

// portCountByAddress counts the ports on each address of a use, the fullest first.
func (a *allocation) portCountByAddress(want *Want, use Use) []portCount {
	hosts := make([]portCount, len(use.Addresses))
	for i, address := range use.Addresses {
		hosts[i] = a.portCount(want, Use{use.Protocols, []string{address}})
		hosts[i].address = address
	}
	slices.SortStableFunc(hosts, func(x, y portCount) int { return cmp.Compare(x.free, y.free) })
	return hosts
}

func (a *allocation) portCount(want *Want, use Use) portCount {
	rivals, left := a.against(use), a.pool.ports
	var counts []string
	for _, part := range []struct {
		numbers ports.Set
		label   string
	}{
		{rivals.Taken, "taken"},
		{a.usedFor.union(use.Protocols).Union(rivals.Promised), "in this plan"},
		{a.pool.exclude, "excluded"},
		{a.pool.static, "static"},
		{a.pool.ports.Minus(a.allowedFor(want, true)), "in other roles"},
	} {
		if count := left.Intersect(part.numbers).Len(); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, part.label))
		}
		left = left.Minus(part.numbers)
	}
	return portCount{counts: strings.Join(append(counts, fmt.Sprintf("%d free", left.Len())), ", "), free: left.Len()}
}

// longestRun returns the size of the largest block that one role can give a member.
func (s *freeSpace) longestRun(m member) (longest int) {
	for _, role := range s.rolesOf(m.Want) {
		for run := range s.pool.roles[role].automatic.Intersect(s.numbersIn(spaceKey{s.protocolsOf(m), lastResort})).Blocks() {
			longest = max(longest, run.Size)
		}
	}
	return longest
}
