package allocator

import (
	"iter"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Want is one named port, or block of ports, that an owner needs.
type Want struct {
	Name string
	// At is where the user asked for it.
	At problem.Path
	// Number is the first number, or 0 for any.
	Number maybe.Int
	Size   maybe.Int
	// LikelySize, if set, places a new port whose Size is unknown.
	LikelySize int
	// Protocols says which wants may share a number: those with none in common.
	Protocols ports.Protocols
	// Avoid holds numbers that must not be picked for this want.
	Avoid ports.Set
}

// Grant is the numbers that serve a want.
type Grant struct {
	ports.Block
	// Role is the pool role that they came from, or "" if no pool was known.
	Role string `json:"role,omitempty"`
}

// Holding is everything that one owner has. Ledgers store it.
type Holding struct {
	Grants map[string]Grant `json:"grants,omitempty"`
	// Spare is the numbers between the grants of a contiguous owner.
	Spare []ports.Block `json:"spare,omitempty"`
}

// Blocks yields the grants and the spare blocks, in no order.
func (h Holding) Blocks() iter.Seq[ports.Block] {
	return func(yield func(ports.Block) bool) {
		for _, grant := range h.Grants {
			if !yield(grant.Block) {
				return
			}
		}
		slices.Values(h.Spare)(yield)
	}
}

// Numbers returns every number in the holding.
func (h Holding) Numbers() ports.Set { return ports.SetOf(slices.Collect(h.Blocks())...) }

// Request is all that one owner needs.
type Request struct {
	// Seed sets this owner's hashes apart from others'.
	Seed  string
	Wants []Want
	// Roles are the roles to draw on, in order of preference. Empty is DefaultRole.
	Roles      []string
	Contiguous bool
	// Undecided says that something which steers new picks is unknown.
	Undecided bool
	// Partial says that more wants may turn up.
	Partial bool
	// Owned is what the owner has already. It is never moved.
	Owned Holding
	// Preferred is where an earlier plan put each want, to be picked again if possible.
	Preferred map[string]int
}

// Pinned returns the request with each want fixed to its numbers in a holding.
func (r Request) Pinned(holding Holding) Request {
	return r.renumbered(func(want Want) maybe.Int { return maybe.Known(holding.Grants[want.Name].Start) })
}

// OnlyFixed returns the request with every number that is not fixed unknown.
func (r Request) OnlyFixed() Request {
	return r.renumbered(func(want Want) maybe.Int { return maybe.Unless(want.Number.Value == 0, want.Number.Value) })
}

func (r Request) renumbered(number func(Want) maybe.Int) Request {
	r.Wants = slices.Clone(r.Wants)
	for i, want := range r.Wants {
		r.Wants[i].Number = number(want)
	}
	return r
}

// PathOf returns where the user asked for a want.
func (r Request) PathOf(name string) problem.Path {
	return r.Wants[slices.IndexFunc(r.Wants, func(want Want) bool { return want.Name == name })].At
}

// Neighbours is what other owners have, or expect to get. The zero value is
// an empty pool.
type Neighbours struct {
	// Taken is never given.
	Taken ports.Set
	// Promised was picked for others in this run. It goes only to an owner
	// that no other number would serve.
	Promised ports.Set
	// Held is picked after every free number, lowest Rank first if there is one.
	Held ports.Set
	Rank func(number int) int
	// Owner says who has a taken number, for messages.
	Owner func(number int) string
}

// Result is what an owner will have.
type Result struct {
	// Holding has a grant for each want that could be decided. Where a want's
	// size is unknown, only the grant's start is.
	Holding
	// Undecided says that the owner may come to need other numbers.
	Undecided bool
	// Fresh lists the grants that hold numbers new to the owner, or newly picked.
	Fresh []Fresh
}

// Start returns a want's first number.
func (r Result) Start(name string) maybe.Int {
	grant, decided := r.Grants[name]
	return maybe.Unless(!decided, grant.Start)
}

// Fresh is a grant that has to be remembered until apply.
type Fresh struct {
	Name string
	ports.Block
	// Picked says that the allocator chose the start.
	Picked bool
	// Forced says that no other numbers would do.
	Forced bool
}
