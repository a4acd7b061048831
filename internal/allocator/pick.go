package allocator

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// vacancy is what one role still offers to the owner.
type vacancy struct {
	role role
	// open is every number that may be picked, and free is those of them that
	// nobody holds and the owner is not giving up.
	open, free ports.Set
}

// vacancies are in the owner's order of preference.
type vacancies []vacancy

// blocked is the numbers that can never be picked for the owner.
func (a *allocation) blocked() ports.Set {
	return a.neighbours.Taken.Minus(a.owned).Union(a.pool.exclude)
}

func (a *allocation) vacancies() vacancies {
	blocked := a.blocked().Union(a.neighbours.Promised).Union(a.used)
	lastResort := a.neighbours.Held.Union(a.owned)
	all := make(vacancies, len(a.request.Roles))
	for i, name := range a.request.Roles {
		role := a.pool.roles[name]
		open := role.automatic.Minus(blocked)
		all[i] = vacancy{role: role, open: open, free: open.Minus(lastResort)}
	}
	return all
}

func (all vacancies) offer(block ports.Block) bool {
	for _, v := range all {
		if v.open.Covers(block) {
			return true
		}
	}
	return false
}

func (all vacancies) remove(block ports.Block) {
	for i := range all {
		all[i].open.Remove(block)
		all[i].free.Remove(block)
	}
}

// placeApart places each want on its own. Earlier picks come first, so that no
// new pick takes one of them.
func (a *allocation) placeApart(pending []pick) {
	vacant := a.vacancies()
	take := func(p pick, block ports.Block) {
		vacant.remove(block)
		a.grantPicked(p.Name, block, false)
	}
	var rest, unserved []pick
	for _, p := range pending {
		if block := a.preferred(p); vacant.offer(block) && !p.Avoid.Touches(block) {
			take(p, block)
		} else {
			rest = append(rest, p)
		}
	}
	for _, p := range rest {
		if block, found := a.search(vacant, p, p.size > 1); found {
			take(p, block)
		} else {
			unserved = append(unserved, p)
		}
	}
	if len(unserved) > 0 {
		a.refuseFull(unserved, vacant)
	}
}

func (a *allocation) preferred(p pick) ports.Block {
	return ports.Block{Start: a.request.Preferred[p.Name], Size: p.size}
}

// search finds room in the first role that has it free, or else among the holds.
func (a *allocation) search(vacant vacancies, p pick, packed bool) (ports.Block, bool) {
	for _, v := range vacant {
		if block, found := a.fit(v.role, p.without(v.free), p, packed); found {
			return block, true
		}
	}
	for _, v := range vacant {
		if open := p.without(v.open); p.size == 1 && !open.Empty() {
			return ports.One(a.longestHeld(open)), true
		} else if block, found := a.fit(v.role, open, p, packed); found {
			return block, true
		}
	}
	return ports.Block{}, false
}

func (p pick) without(candidates ports.Set) ports.Set {
	if p.Avoid.Empty() {
		return candidates
	}
	return candidates.Minus(p.Avoid)
}

// fit applies the pool's strategy. Packing blocks at one end keeps single
// ports, which hashes scatter, from leaving no room for them.
func (a *allocation) fit(role role, candidates ports.Set, p pick, packed bool) (ports.Block, bool) {
	if a.pool.strategy == Hash && role.automaticCount > 0 {
		if packed {
			return candidates.LastFit(p.size)
		}
		sum := sha256.Sum256([]byte(a.request.Seed + "\x00" + p.Name))
		start := role.automatic.Nth(int(binary.BigEndian.Uint64(sum[:]) % uint64(role.automaticCount)))
		if block, found := candidates.FirstFit(start, p.size); found {
			return block, true
		}
	}
	return candidates.FirstFit(0, p.size)
}

// longestHeld takes a number that the owner is giving up before any that
// another plan may be counting on.
func (a *allocation) longestHeld(candidates ports.Set) int {
	oldest, oldestRank := 0, 0
	for number := range candidates.All() {
		if !a.neighbours.Held.Has(number) || a.neighbours.Rank == nil {
			return number
		}
		if rank := a.neighbours.Rank(number); oldest == 0 || rank < oldestRank {
			oldest, oldestRank = number, rank
		}
	}
	return oldest
}

// refuseFull accounts for every port in the pool.
func (a *allocation) refuseFull(unserved []pick, vacant vacancies) {
	names, short := make([]string, len(unserved)), 0
	for i, p := range unserved {
		names[i], short = p.Name, short+p.size
	}
	left := a.pool.ports
	counts := []string{}
	for _, use := range []struct {
		numbers ports.Set
		label   string
	}{
		{a.neighbours.Taken.Minus(a.owned), "taken"},
		{a.used.Union(a.neighbours.Promised), "in this plan"},
		{a.pool.exclude, "excluded"},
		{a.pool.static, "static"},
		{a.pool.ports.Minus(a.pool.inRoles(a.request.Roles)), "in other roles"},
	} {
		if count := left.Intersect(use.numbers).Len(); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, use.label))
		}
		left = left.Minus(use.numbers)
	}
	counts = append(counts, fmt.Sprintf("%d free", left.Len()))

	summary, detail := "Pool is full", "Widen its ports, or free some first."
	if longest := vacant.longestRun(); longest > 0 {
		summary, detail = "No room for the block", fmt.Sprintf("The longest free run within one role has %s. Widen its ports. "+
			"If this plan's other ports are what breaks the runs up, pin the block to a number.", problem.Count(longest, "port"))
	}
	at := unserved[0].At
	if len(unserved) > 1 {
		at = at[:1]
	}
	a.problems.Errorf(at, summary,
		"There is no room in %s for %s (%s). It has %s: %s. %s",
		a.pool.label, problem.JoinQuoted(names), problem.Count(short, "port"),
		problem.Count(a.pool.ports.Len(), "port"), strings.Join(counts, ", "), detail)
}

func (all vacancies) longestRun() (longest int) {
	for _, v := range all {
		for run := range v.open.Blocks() {
			longest = max(longest, run.Size)
		}
	}
	return longest
}
