package allocator

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// mostProbes is how many hashes a pick tries before it scans. In a pool that is
// three quarters full, one pick in a hundred scans.
const mostProbes = 16

// query is a group for which room is sought.
type query struct {
	group
	// run is how many numbers, from the leader's first, must lie in one role.
	run int
	// packed says that Hash puts the group at the top of the pool. Blocks that
	// were scattered like single ports would soon leave no long run free.
	packed bool
	// skipped holds starts to pass over.
	skipped []int
}

// search returns the best start for a group. In order of weight, it prefers
// numbers that nobody holds, an earlier role, numbers that are not taken last, and
// numbers that nobody has anywhere.
func (s *freeSpace) search(q query) (start int, found bool) {
	roles, protocols := s.rolesOf(q.leader().Want), s.protocolsOf(q.leader())
	levels := []availability{unusedAnywhere, free}
	if s.rule == (UniquePer{}) {
		levels = levels[1:] // With one owner for each number, free is unusedAnywhere.
	}
	for _, role := range roles {
		for round := range s.takenLast() {
			for _, availability := range levels {
				if start, found := s.searchArea(q, s.area(areaKey{spaceKey{protocols, availability}, role, round})); found {
					return start, true
				}
			}
		}
	}
	for _, role := range roles {
		if start, found := s.searchArea(q, s.area(areaKey{spaceKey{protocols, lastResort}, role, len(s.takenLast()) - 1})); found {
			return start, true
		}
	}
	return 0, false
}

// searchArea applies the pool's strategy.
func (s *freeSpace) searchArea(q query, in *area) (start int, found bool) {
	candidates := in.numbers
	if avoid := q.leader().Avoid; !avoid.Empty() {
		candidates = candidates.Minus(avoid)
	}
	if candidates.Empty() {
		return 0, false
	}
	isTakenLast := s.takenLast()[in.round].Touches
	accept := func(start int) bool {
		return candidates.Covers(ports.Block{Start: start, Size: q.run}) && !slices.Contains(q.skipped, start) && s.fits(q.group, start, in.availability) &&
			!slices.ContainsFunc(q.group[1:], func(m member) bool { return isTakenLast(m.blockAt(start)) })
	}
	switch {
	case in.availability == lastResort && q.run == 1:
		return s.pickLastResort(q.leader(), candidates, accept)
	case s.pool.strategy == Lowest:
		return scanUp(candidates, 0, q.run, accept)
	case q.packed:
		return scanDown(candidates, q.run, accept)
	}
	for probe := range mostProbes {
		start = s.hashedStart(q.leader(), in, probe)
		if accept(start) {
			return start, true
		}
	}
	if start, found := scanUp(candidates, start, q.run, accept); found {
		return start, true
	}
	return scanUp(candidates, 0, q.run, accept)
}

// hashedStart returns the start that a want tries at some probe. Each probe is
// a new hash, so two wants that collide once rarely collide again. The first probe
// ranges over the whole role, and must not change: environments rely on it to agree.
func (s *freeSpace) hashedStart(leader member, in *area, probe int) int {
	role := s.pool.roles[in.role]
	text, domain, count := s.request.Seed+"\x00"+leader.Name, role.automatic, role.automaticCount
	if probe > 0 {
		text, domain, count = text+"\x00"+strconv.Itoa(probe), in.domain, in.domainCount
	}
	sum := sha256.Sum256([]byte(text))
	return domain.Nth(int(binary.BigEndian.Uint64(sum[:]) % uint64(count)))
}

func scanUp(candidates ports.Set, from, size int, accept func(start int) bool) (int, bool) {
	block, found := candidates.FirstFit(from, size)
	for found && !accept(block.Start) {
		block, found = candidates.FirstFit(block.Start+1, size)
	}
	return block.Start, found
}

func scanDown(candidates ports.Set, size int, accept func(start int) bool) (int, bool) {
	block, found := candidates.LastFit(ports.Max, size)
	for found && !accept(block.Start) {
		block, found = candidates.LastFit(block.Last()-1, size)
	}
	return block.Start, found
}

// pickLastResort takes a number that nobody holds, such as one that the owner is
// giving up. Failing that it takes the held number of lowest Rank.
func (s *freeSpace) pickLastResort(leader member, candidates ports.Set, accept func(start int) bool) (int, bool) {
	held := s.rivals(s.widestUse(s.protocolsOf(leader))).Held
	oldest, oldestRank := 0, 0
	for number := range candidates.All() {
		if !accept(number) {
			continue
		}
		if !held.Has(number) || s.neighbours.Rank == nil {
			return number, true
		}
		if rank := s.neighbours.Rank(number); oldest == 0 || rank < oldestRank {
			oldest, oldestRank = number, rank
		}
	}
	return oldest, oldest != 0
}
