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
		for round := range s.pool.takenLast() {
			for _, availability := range levels {
				if start, found := s.searchArea(q, area{spaceKey{protocols, availability}, role, round}); found {
					return start, true
				}
			}
		}
	}
	for _, role := range roles {
		if start, found := s.searchArea(q, area{spaceKey{protocols, lastResort}, role, len(s.pool.takenLast()) - 1}); found {
			return start, true
		}
	}
	return 0, false
}

// searchArea applies the pool's strategy.
func (s *freeSpace) searchArea(q query, in area) (start int, found bool) {
	accept := func(start int) bool { return s.accepts(q, in, start) }
	switch {
	case in.availability == lastResort && q.run == 1:
		return s.pickLastResort(q.leader(), s.candidates(q, in), accept)
	case s.pool.strategy == Lowest:
		return scanUp(s.candidates(q, in), 0, q.run, accept)
	case q.packed:
		return scanDown(s.candidates(q, in), q.run, accept)
	case !s.domainOf(in).Overlaps(s.numbersIn(in.spaceKey)):
		return 0, false
	}
	for probe := range mostProbes {
		start = s.hashedStart(q.leader(), in, probe)
		if accept(start) {
			return start, true
		}
	}
	candidates := s.candidates(q, in)
	if start, found := scanUp(candidates, start, q.run, accept); found {
		return start, true
	}
	return scanUp(candidates, 0, q.run, accept)
}

// accepts reports whether a group may start at a number.
func (s *freeSpace) accepts(q query, in area, start int) bool {
	run := ports.Block{Start: start, Size: q.run}
	if !s.domainOf(in).Covers(run) || !s.numbersIn(in.spaceKey).Covers(run) || q.leader().Avoid.Touches(run) {
		return false
	}
	isTakenLast := func(m member) bool { return s.pool.takenLast()[in.round].Touches(m.blockAt(start)) }
	return !slices.Contains(q.skipped, start) && s.fits(q.group, start, in.availability) && !slices.ContainsFunc(q.group[1:], isTakenLast)
}

// candidates returns the numbers that are worth scanning.
func (s *freeSpace) candidates(q query, in area) ports.Set {
	if avoid := q.leader().Avoid; !avoid.Empty() {
		return s.leftIn(in).Minus(avoid)
	}
	return s.leftIn(in)
}

// hashedStart returns the start that a want tries at some probe. Each probe is
// a new hash, so two wants that collide once rarely collide again. The first probe
// ranges over the whole role, and must not change: environments rely on it to agree.
func (s *freeSpace) hashedStart(leader member, in area, probe int) int {
	text, among := s.request.Seed+"\x00"+leader.Name, s.pool.roles[in.role].automatic
	if probe > 0 {
		text, among = text+"\x00"+strconv.Itoa(probe), s.domainOf(in)
	}
	sum := sha256.Sum256([]byte(text))
	return among.Nth(int(binary.BigEndian.Uint64(sum[:]) % uint64(among.count)))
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
