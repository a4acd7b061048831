package allocator

import (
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
	// Owner is set for a want that is a whole resource, and names it in messages.
	// Its role is then an argument beside At, and not a key inside it.
	Owner string
	// Number is the first number, or 0 for any.
	Number maybe.Int
	Size   maybe.Int
	// LikelySize, if set, is the size to assume for a new port whose Size is unknown.
	LikelySize int
	// Protocols is empty if they are unknown. Wants with none in common may share a number.
	Protocols ports.Protocols
	// Avoid holds numbers that must not be picked for this want.
	Avoid ports.Set
	Shape
	// Keys recognises the want under another name.
	Keys maybe.Of[Keys]
}

// Shape is where a want's numbers may lie. The zero Shape is anywhere.
type Shape struct {
	// Align, if set, divides the first number.
	Align maybe.Int
	// Follows, if set, names the want whose first number plus Offset is this one's.
	Follows maybe.String
	Offset  maybe.Int
	// Role, if set, takes the place of the request's Roles.
	Role maybe.String
}

func (s Shape) aligned(start int) bool { return s.Align.Value == 0 || start%s.Align.Value == 0 }

// Request is all that one owner needs.
type Request struct {
	// Owner names the owner in messages, as in `app "web"`.
	Owner string
	// PinKey names, in messages, the key that fixes a want's number.
	PinKey string
	// FollowRenames says that a want may be an owned port under a new name.
	FollowRenames bool
	// Seed is hashed with each want's name, so that owners start from different numbers.
	Seed  string
	Wants []Want
	// Addresses is as in Use. If it is unknown, its value is those that are known.
	Addresses maybe.Of[[]string]
	// Roles are the roles to draw on, in order of preference. Empty is DefaultRole.
	Roles      []string
	Contiguous bool
	// Undecided says that something which affects new picks is unknown.
	Undecided bool
	// WantsUnknown says that more wants may turn up.
	WantsUnknown bool
	// Owned is what the owner has already. Only a pin moves it, unless ChangesPool is set.
	Owned Holding
	// ChangesPool says that Owned comes from another pool. Each of its numbers is kept
	// if this pool can give it.
	ChangesPool bool
	// Preferred is where an earlier plan put each want, to be picked again if possible.
	Preferred map[string]int
	// MayBeApply says that this may be the apply of that plan. A port from another pool
	// then takes the number that the plan showed, even if its old one is now free.
	MayBeApply bool
}

// Pinned returns the request with each want fixed to its numbers in a holding.
func (r Request) Pinned(holding Holding) Request {
	r.Wants = slices.Clone(r.Wants)
	for i, want := range r.Wants {
		r.Wants[i].Number = maybe.Known(holding.Grants[want.Name].Start)
	}
	return r
}

// PathOf returns where the user asked for a want, or nil if there is no such want.
func (r Request) PathOf(name string) problem.Path {
	for _, want := range r.Wants {
		if want.Name == name {
			return want.At
		}
	}
	return nil
}

// Result is what an owner will have.
type Result struct {
	// Holding has a grant for each want that could be decided. Where a want's
	// size is unknown, only the grant's start is.
	Holding
	// Undecided says that the owner may come to need other numbers.
	Undecided bool
	// Fresh lists what is new to the owner in this pool: a number, or a new
	// address or protocol for one if the pool is unique per that.
	Fresh []Fresh
}

// Start returns a want's first number.
func (r Result) Start(name string) maybe.Int {
	grant, decided := r.Grants[name]
	return maybe.UnknownIf(!decided, grant.Start)
}

// Fresh is a block that is new to its owner. The caller holds it until the apply.
type Fresh struct {
	// Name is the want's, or "" for spare numbers.
	Name string
	ports.Block
	// Use is what must be held: every address or protocol, where those are unknown.
	Use Use
	// UseUnknown says that Use is wider than the owner may turn out to need. Picks
	// should keep away from it, but it is no reason to refuse another's pin.
	UseUnknown bool
	// Picked says that the allocator chose the start.
	Picked bool
	// FromOldPool says that the owner had these numbers in another pool.
	FromOldPool bool
	// Passed is the first few starts that the pick would have taken, had they not
	// been Promised.
	Passed []int
}
