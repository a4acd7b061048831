package allocator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Use says how an owner uses a number. The zero Use is every protocol on every
// address.
type Use struct {
	Protocols ports.Protocols `json:"protocols,omitempty"`
	// Addresses are canonical, sorted and distinct.
	Addresses []string `json:"addresses,omitempty"`
}

// Equal reports whether two uses are written alike.
func (u Use) Equal(other Use) bool {
	return u.Protocols == other.Protocols && slices.Equal(u.Addresses, other.Addresses)
}

// UniquePer says what tells two uses of one number apart. In the zero value
// nothing does, and each number has one owner.
type UniquePer struct{ Address, Protocol bool }

// String writes the rule as a pool's unique_per has it.
func (r UniquePer) String() string {
	var items []string
	if r.Address {
		items = append(items, `"address"`)
	}
	if r.Protocol {
		items = append(items, `"protocol"`)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// Clash reports whether two owners may not use one number in these ways, and
// the first address on which they would meet. That is "" if both take every
// address, or if addresses do not count.
func (r UniquePer) Clash(a, b Use) (address string, clash bool) {
	a, b = r.relevant(a), r.relevant(b)
	if orEvery(a.Protocols)&orEvery(b.Protocols) == 0 {
		return "", false
	}
	if len(a.Addresses) < len(b.Addresses) {
		a, b = b, a
	}
	switch {
	case len(a.Addresses) == 0:
		return "", true
	case len(b.Addresses) == 0:
		return a.Addresses[0], true
	}
	for _, address := range b.Addresses {
		if hasAddress(a.Addresses, address) {
			return address, true
		}
	}
	return "", false
}

// relevant returns a use without the parts that the rule ignores.
func (r UniquePer) relevant(use Use) Use {
	if !r.Address {
		use.Addresses = nil
	}
	if !r.Protocol {
		use.Protocols = 0
	}
	return use
}

// orEvery reads the empty set of protocols as all of them.
func orEvery(protocols ports.Protocols) ports.Protocols { return cmp.Or(protocols, ports.AllProtocols) }

func hasAddress(sorted []string, address string) bool {
	_, found := slices.BinarySearch(sorted, address)
	return found
}

// byProtocol keeps a set of numbers for each protocol. Its methods read no
// protocols as all of them.
type byProtocol [ports.SCTP + 1]ports.Set

func (b *byProtocol) add(protocols ports.Protocols, block ports.Block) {
	for protocol := range orEvery(protocols).Each() {
		b[protocol].Add(block)
	}
}

// union returns a new set of the numbers that any of the protocols has.
func (b *byProtocol) union(protocols ports.Protocols) ports.Set {
	var numbers ports.Set
	for protocol := range orEvery(protocols).Each() {
		numbers = numbers.Union(b[protocol])
	}
	return numbers
}

// touches reports whether any of the protocols has a number of the block.
func (b *byProtocol) touches(protocols ports.Protocols, block ports.Block) bool {
	for protocol := range orEvery(protocols).Each() {
		if b[protocol].Touches(block) {
			return true
		}
	}
	return false
}

// covers reports whether each of the protocols has the whole block.
func (b *byProtocol) covers(protocols ports.Protocols, block ports.Block) bool {
	for protocol := range orEvery(protocols).Each() {
		if !b[protocol].Covers(block) {
			return false
		}
	}
	return true
}
