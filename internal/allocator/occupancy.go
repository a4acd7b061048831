package allocator

import (
	"cmp"
	"iter"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Occupancy indexes who uses which numbers, and how. It serves every UniquePer,
// so a pool can change its rule without a new index. The zero value is empty.
// It may be read, but not changed, concurrently.
//
// Thousands of owners may have one number, each on its own address. So Add and
// Remove, and Meetings for a use that has addresses, never visit the owners on
// other addresses.
type Occupancy[T comparable] struct {
	// singles has the entries of one number, and blocks the rest.
	singles, blocks pages[T]
	hosts           map[string]*host[T]
	added           int
	// byOwner serves only Remove, which most runs never call. New entries wait for it in unlisted.
	byOwner  map[ownedBlock[T]][]*entry[T]
	unlisted []*entry[T]

	numbers ports.Tally
	// byProtocol has the numbers of each protocol, on any address.
	byProtocol [ports.SCTP + 1]ports.Tally
}

const (
	// blockPage keeps a wide block on many addresses from costing an entry for each number.
	blockPage = 64
	// hostPage can be wider, since one address has about one owner for each number.
	hostPage = 512
)

// everyAddress is the key, in hosts, of the entries that list no address.
const everyAddress = ""

// host is what is used on one address.
type host[T comparable] struct {
	pages   pages[T]
	numbers [ports.SCTP + 1]ports.Sparse
}

type ownedBlock[T comparable] struct {
	who   T
	block ports.Block
}

// Occupant is one user of a number.
type Occupant[T comparable] struct {
	Who T
	Use Use
}

// Add records a use of a block. It keeps use.Addresses, which must not change.
func (o *Occupancy[T]) Add(who T, block ports.Block, use Use) {
	if o.hosts == nil {
		o.singles, o.blocks = newPages[T](1), newPages[T](blockPage)
		o.hosts, o.byOwner = map[string]*host[T]{}, map[ownedBlock[T]][]*entry[T]{}
	}
	o.added++
	added := &entry[T]{Occupant: Occupant[T]{who, use}, block: block, order: o.added}
	o.unlisted = append(o.unlisted, added)
	o.pagesFor(block).add(added)
	o.numbers.Add(block)
	for protocol := range orEvery(use.Protocols).Each() {
		o.byProtocol[protocol].Add(block)
	}
	for _, address := range hostKeys(use) {
		h := o.hosts[address]
		if h == nil {
			h = &host[T]{pages: newPages[T](hostPage)}
			o.hosts[address] = h
		}
		h.add(added)
	}
}

// Remove undoes every Add of exactly this block for who.
func (o *Occupancy[T]) Remove(who T, block ports.Block) {
	for _, e := range o.unlisted {
		key := ownedBlock[T]{e.Who, e.block}
		o.byOwner[key] = append(o.byOwner[key], e)
	}
	o.unlisted = nil

	key := ownedBlock[T]{who, block}
	for _, e := range o.byOwner[key] {
		e.removed = true
		o.pagesFor(block).remove(e)
		o.numbers.Remove(block)
		for protocol := range orEvery(e.Use.Protocols).Each() {
			o.byProtocol[protocol].Remove(block)
		}
		for _, address := range hostKeys(e.Use) {
			o.hosts[address].remove(e)
		}
	}
	delete(o.byOwner, key)
}

// Numbers returns the numbers that are used anywhere. The caller must not
// change the set, nor keep it past the next Add or Remove.
func (o *Occupancy[T]) Numbers() ports.Set { return o.numbers.Set() }

// At returns the users of a number, in the order in which they were added.
func (o *Occupancy[T]) At(number int) []Occupant[T] {
	entries := slices.SortedFunc(o.touching(ports.One(number)), func(x, y *entry[T]) int { return cmp.Compare(x.order, y.order) })
	occupants := make([]Occupant[T], len(entries))
	for i, e := range entries {
		occupants[i] = e.Occupant
	}
	return occupants
}

// Meeting is where an occupant clashes with a use.
type Meeting[T comparable] struct {
	Who T
	// Block is the numbers that both have, and Address is as Clash gives it.
	ports.Block
	Address string
}

// Meetings yields each occupant of a block's numbers that clashes with a use.
func (o *Occupancy[T]) Meetings(rule UniquePer, block ports.Block, use Use) iter.Seq[Meeting[T]] {
	return func(yield func(Meeting[T]) bool) {
		for e := range o.candidates(block, rule.relevant(use).Addresses) {
			address, clash := rule.Clash(use, e.Use)
			if clash && !yield(Meeting[T]{e.Who, e.block.Intersect(block), address}) {
				return
			}
		}
	}
}

// Clashing returns a new set of the numbers at which rule.Clash holds between
// use and some occupant.
func (o *Occupancy[T]) Clashing(rule UniquePer, use Use) ports.Set {
	use = rule.relevant(use)
	if use.Equal(Use{}) {
		return o.Numbers().Clone()
	}
	if len(use.Addresses) == 0 {
		var numbers ports.Set
		for protocol := range use.Protocols.Each() {
			numbers = numbers.Union(o.byProtocol[protocol].Set())
		}
		return numbers
	}
	var local []ports.Sparse
	for h := range o.hostsMet(use.Addresses) {
		for protocol := range orEvery(use.Protocols).Each() {
			local = append(local, h.numbers[protocol])
		}
	}
	return ports.UnionOf(local...)
}

// hostKeys returns the hosts under which a use is listed.
func hostKeys(use Use) []string {
	if len(use.Addresses) == 0 {
		return []string{everyAddress}
	}
	return use.Addresses
}

// hostsMet yields the hosts whose entries are on any of some addresses.
func (o *Occupancy[T]) hostsMet(addresses []string) iter.Seq[*host[T]] {
	return func(yield func(*host[T]) bool) {
		for _, address := range slices.Concat([]string{everyAddress}, addresses) {
			if h := o.hosts[address]; h != nil && !yield(h) {
				return
			}
		}
	}
}

// candidates yields, once each, the entries that share a number with a block on
// any of some addresses. No addresses means all.
func (o *Occupancy[T]) candidates(block ports.Block, addresses []string) iter.Seq[*entry[T]] {
	if len(addresses) == 0 {
		return o.touching(block)
	}
	return func(yield func(*entry[T]) bool) {
		seen := map[*entry[T]]bool{}
		for h := range o.hostsMet(addresses) {
			for e := range h.pages.touching(block) {
				if !seen[e] && !yield(e) {
					return
				}
				seen[e] = true
			}
		}
	}
}

func (o *Occupancy[T]) pagesFor(block ports.Block) pages[T] {
	if block.Size == 1 {
		return o.singles
	}
	return o.blocks
}

// touching yields, once each, the entries that share a number with a block.
func (o *Occupancy[T]) touching(block ports.Block) iter.Seq[*entry[T]] {
	return func(yield func(*entry[T]) bool) {
		for e := range o.singles.touching(block) {
			if !yield(e) {
				return
			}
		}
		o.blocks.touching(block)(yield)
	}
}

func (h *host[T]) add(e *entry[T]) {
	h.pages.add(e)
	h.mark(e.block, e.Use.Protocols)
}

// remove takes out an entry that has just been marked as removed.
func (h *host[T]) remove(e *entry[T]) {
	block := e.block
	h.pages.remove(e)
	for protocol := range ports.AllProtocols.Each() {
		if h.numbers[protocol] != nil {
			h.numbers[protocol].Remove(block)
		}
	}
	for other := range h.pages.touching(block) { // Others may still use these numbers here.
		h.mark(other.block.Intersect(block), other.Use.Protocols)
	}
}

func (h *host[T]) mark(block ports.Block, protocols ports.Protocols) {
	for protocol := range orEvery(protocols).Each() {
		if h.numbers[protocol] == nil {
			h.numbers[protocol] = ports.Sparse{}
		}
		h.numbers[protocol].Add(block)
	}
}
