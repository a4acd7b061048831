package ports

import (
	"iter"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

// Set is a set of port numbers, at most 8 KB whatever it holds. The zero Set
// is empty. Copies share their contents: change only what Clone or an
// operation returned. A Set may be read, but not changed, concurrently.
type Set struct {
	bits bitset.BitSet
}

// SetOf returns the numbers in some blocks.
func SetOf(blocks ...Block) Set {
	var set Set
	for _, block := range blocks {
		set.Add(block)
	}
	return set
}

// Add adds a block's numbers.
func (s *Set) Add(block Block) {
	if block.Size > 0 {
		s.bits.SetRange(uint(block.Start), uint(block.Start+block.Size))
	}
}

// AddAll adds another set's numbers.
func (s *Set) AddAll(other Set) { s.bits.InPlaceUnion(&other.bits) }

// Remove removes a block's numbers.
func (s *Set) Remove(block Block) {
	for number := range block.All() {
		s.bits.Clear(uint(number))
	}
}

// Put adds or removes one number.
func (s *Set) Put(number int, present bool) { s.bits.SetTo(uint(number), present) }

// Clone returns a copy that can be changed alone.
func (s Set) Clone() Set { return Set{*s.bits.Clone()} }

// Union returns the numbers in either set.
func (s Set) Union(other Set) Set { return Set{*s.bits.Union(&other.bits)} }

// Intersect returns the numbers in both sets.
func (s Set) Intersect(other Set) Set { return Set{*s.bits.Intersection(&other.bits)} }

// Minus returns the numbers that are in s and not in other.
func (s Set) Minus(other Set) Set { return Set{*s.bits.Difference(&other.bits)} }

// Without returns the numbers that are in s and in none of the others.
func (s Set) Without(others ...Set) Set {
	rest := s.Clone()
	for _, other := range others {
		rest.bits.InPlaceDifference(&other.bits)
	}
	return rest
}

// Len counts the numbers.
func (s Set) Len() int { return int(s.bits.Count()) }

// Empty reports whether the set holds no number.
func (s Set) Empty() bool { return s.bits.None() }

// Has reports whether the set holds a number.
func (s Set) Has(number int) bool { return number > 0 && s.bits.Test(uint(number)) }

// Covers reports whether the set holds every number of a block.
func (s Set) Covers(block Block) bool {
	return s.Has(block.Start) && s.Has(block.Last()) &&
		int(s.bits.OnesBetween(uint(block.Start), uint(block.Start+block.Size))) == block.Size
}

// Touches reports whether the set holds any number of a block.
func (s Set) Touches(block Block) bool {
	for number := range block.All() {
		if s.Has(number) {
			return true
		}
	}
	return false
}

// Overlaps reports whether the sets share a number.
func (s Set) Overlaps(other Set) bool { return s.bits.IntersectionCardinality(&other.bits) > 0 }

// Nth returns the number with n others below it. n must be less than Len.
func (s Set) Nth(n int) int { return int(s.bits.Select(uint(n))) }

// Span returns the smallest block that covers the set.
func (s Set) Span() Block {
	first, found := s.bits.NextSet(0)
	if !found {
		return Block{}
	}
	last, _ := s.bits.PreviousSet(s.bits.Len() - 1)
	return Between(int(first), int(last))
}

// All yields the numbers in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := range s.bits.EachSet() {
			if !yield(int(number)) {
				return
			}
		}
	}
}

// Blocks yields the set's unbroken runs in order.
func (s Set) Blocks() iter.Seq[Block] { return s.blocksFrom(0) }

func (s Set) blocksFrom(from int) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for first, found := s.bits.NextSet(uint(from)); found; {
			end, bounded := s.bits.NextClear(first)
			if !bounded {
				end = s.bits.Len()
			}
			if !yield(Between(int(first), int(end)-1)) {
				return
			}
			first, found = s.bits.NextSet(end)
		}
	}
}

// FirstFit returns the lowest block of a size that starts at or after from.
func (s Set) FirstFit(from, size int) (Block, bool) {
	if size == 1 { // Spares the search for the run's end.
		number, found := s.bits.NextSet(uint(from))
		return One(int(number)), found
	}
	for run := range s.blocksFrom(from) {
		if run.Size >= size {
			return Block{Start: run.Start, Size: size}, true
		}
	}
	return Block{}, false
}

// LastFit returns the highest block of a size that ends at or before upTo.
func (s Set) LastFit(upTo, size int) (Block, bool) {
	for upTo = min(upTo, int(s.bits.Len())-1); upTo >= size; {
		last, found := s.bits.PreviousSet(uint(upTo))
		if !found {
			break
		}
		below, _ := s.bits.PreviousClear(last) // There is one: no set holds 0.
		if int(last-below) >= size {
			return Block{Start: int(last) - size + 1, Size: size}, true
		}
		upTo = int(below)
	}
	return Block{}, false
}

// Runs returns the set's unbroken runs as text, in order.
func (s Set) Runs() []string {
	var runs []string
	for run := range s.Blocks() {
		runs = append(runs, run.String())
	}
	return runs
}

// String writes range text, sorted and merged.
func (s Set) String() string { return strings.Join(s.Runs(), ",") }
