package allocator

import (
	"iter"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Grant is the numbers that serve a want.
type Grant struct {
	ports.Block
	// Role is the pool role that they came from, or "" if no pool was known.
	Role string `json:"role,omitempty"`
	// Protocols is empty for every protocol.
	Protocols ports.Protocols `json:"protocols,omitempty"`
	// Keys is the want's.
	Keys Keys `json:"spec,omitzero"`
}

// Holding is everything that one owner has. Ledgers store it.
type Holding struct {
	Grants map[string]Grant `json:"grants,omitempty"`
	// Spare is the numbers between the grants of a contiguous owner.
	Spare []ports.Block `json:"spare,omitempty"`
	// Addresses is as in Use: empty for every address.
	Addresses []string `json:"addresses,omitempty"`
}

// UseOf returns how a grant is used. For any other name it returns how spare
// numbers are: by every protocol that some grant has.
func (h Holding) UseOf(name string) Use {
	if grant, exists := h.Grants[name]; exists {
		return Use{grant.Protocols, h.Addresses}
	}
	use := Use{Addresses: h.Addresses}
	for _, grant := range h.Grants {
		use.Protocols |= orEvery(grant.Protocols)
	}
	return use
}

// Uses yields the grants and the spare blocks, in no order, each with its use.
func (h Holding) Uses() iter.Seq2[ports.Block, Use] {
	return func(yield func(ports.Block, Use) bool) {
		for _, grant := range h.Grants {
			if !yield(grant.Block, Use{grant.Protocols, h.Addresses}) {
				return
			}
		}
		if len(h.Spare) == 0 {
			return
		}
		use := h.UseOf("")
		for _, block := range h.Spare {
			if !yield(block, use) {
				return
			}
		}
	}
}

// Blocks yields the grants and the spare blocks, in no order.
func (h Holding) Blocks() iter.Seq[ports.Block] {
	return func(yield func(ports.Block) bool) {
		for block := range h.Uses() {
			if !yield(block) {
				return
			}
		}
	}
}

// Numbers returns every number in the holding.
func (h Holding) Numbers() ports.Set {
	var numbers ports.Set
	for block := range h.Blocks() {
		numbers.Add(block)
	}
	return numbers
}

// Gaps returns the numbers that a set lacks between its lowest and its highest.
func Gaps(set ports.Set) ports.Set { return ports.SetOf(set.Span()).Minus(set) }
