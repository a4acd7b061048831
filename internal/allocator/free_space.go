package allocator

import "github.com/portplan/terraform-provider-portplan/internal/ports"

// availability says how readily a number is picked. Each level includes those before it.
type availability int

const (
	// unusedAnywhere numbers are those that nobody has on any address or protocol.
	// An owner that gets one can later move to any host.
	unusedAnywhere availability = iota
	// free numbers clash with no claim, promise or hold.
	free
	// lastResort numbers may be held by others, or given up by the owner in this
	// request. In a pool that is unique per protocol, the owner may also have them
	// for another protocol.
	lastResort
)

// freeSpace is the numbers that a pool can still give the owner. Its sets are made
// when first needed, since most picks need few of them.
type freeSpace struct {
	*allocation
	rivals func(Use) Rivals
	byKey  map[spaceKey]*ports.Set
	byArea map[area]*ports.Set
	// rangeProtocols is those of all the wants, or 0 if some are unknown.
	rangeProtocols ports.Protocols
}

// spaceKey names the numbers of one availability, for ports of some protocols.
type spaceKey struct {
	protocols    ports.Protocols
	availability availability
}

// area is the part of a spaceKey's numbers that one round searches in one role.
type area struct {
	spaceKey
	role string
	// round is an index into takenLast.
	round int
}

func (a *allocation) newFreeSpace(rivals func(Use) Rivals) *freeSpace {
	s := &freeSpace{allocation: a, rivals: rivals, byKey: map[spaceKey]*ports.Set{}, byArea: map[area]*ports.Set{}}
	if a.request.Contiguous {
		s.rangeProtocols = a.allProtocols()
	}
	return s
}

// protocolsOf returns the protocols for which a member's numbers must be
// free. In a range that is all of the owner's, since any number may become spare.
func (s *freeSpace) protocolsOf(m member) ports.Protocols {
	if s.request.Contiguous {
		return s.rangeProtocols
	}
	return m.Protocols
}

func (s *freeSpace) numbersIn(key spaceKey) ports.Set {
	if known := s.byKey[key]; known != nil {
		return *known
	}
	var numbers ports.Set
	switch rivals := s.rivals(s.widestUse(key.protocols)); key.availability {
	case lastResort:
		own := s.used
		if s.rule.Protocol {
			own = s.usedFor.union(key.protocols)
		}
		numbers = s.pool.usable.Without(rivals.Taken, rivals.Promised, own)
	case free:
		numbers = s.pool.usable.Without(rivals.Taken, rivals.Promised, rivals.Held, s.used, s.owned.numbers)
	case unusedAnywhere:
		anywhere := s.rivals(Use{})
		numbers = s.numbersIn(spaceKey{key.protocols, free}).Without(anywhere.Taken, anywhere.Promised, anywhere.Held)
	}
	s.byKey[key] = &numbers
	return numbers
}

func (s *freeSpace) domainOf(in area) domain { return s.pool.roles[in.role].rounds[in.round] }

// leftIn returns the numbers that an area can still give.
func (s *freeSpace) leftIn(in area) ports.Set {
	if s.byArea[in] == nil {
		s.byArea[in] = new(s.domainOf(in).Intersect(s.numbersIn(in.spaceKey)))
	}
	return *s.byArea[in]
}

// remove takes out a block that the owner has just been granted.
func (s *freeSpace) remove(block ports.Block, protocols ports.Protocols) {
	affected := func(key spaceKey) bool {
		_, clash := s.rule.Clash(Use{Protocols: protocols}, Use{Protocols: key.protocols})
		return clash || key.availability != lastResort
	}
	for key, numbers := range s.byKey {
		if affected(key) {
			numbers.Remove(block)
		}
	}
	for in, numbers := range s.byArea {
		if affected(in.spaceKey) {
			numbers.Remove(block)
		}
	}
}

// fits reports whether a group can start at a number, on numbers of an availability.
func (s *freeSpace) fits(g group, start int, availability availability) bool {
	for _, m := range g {
		block := m.blockAt(start)
		if !block.Valid() || !m.aligned(block.Start) || !s.numbersIn(spaceKey{s.protocolsOf(m), availability}).Covers(block) {
			return false
		}
		if !s.allowedFor(m.Want, m.follower()).Covers(block) || m.Avoid.Touches(block) {
			return false
		}
	}
	return true
}
