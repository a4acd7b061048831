package allocator

import (
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Neighbours is what other owners have, or expect to get. The zero value is
// an empty pool.
type Neighbours struct {
	// Against returns what others have that clashes with a use under the pool's
	// rule, so Against(Use{}) is what anybody else has anywhere. It is called only
	// when needed, and once for each use. The sets are not changed.
	Against func(Use) Rivals
	// Rank orders held numbers: the lowest is picked first.
	Rank func(number int) int
	// Owner describes who has a taken number that clashes with a use, with the
	// address if there is one.
	Owner func(number int, use Use) string
	// Heaviest, if set, names the workspaces that have the most of some numbers, as
	// in `"infra/shop" (120) and "infra/ci" (40)`. It may return "".
	Heaviest func(among ports.Set) string
	// WouldClash, if set, reports whether another owner would still have a part of
	// a block, against a use, if the pool had another rule.
	WouldClash func(rule UniquePer, block ports.Block, use Use) bool
}

// Rivals is the numbers that others have, by how firmly they have them.
type Rivals struct {
	// Taken is never picked, and may not be pinned.
	Taken ports.Set
	// Asked is the part of Taken that others need in this run, and do not have yet.
	// A port from another pool is still granted such a number, and the caller
	// must refuse the plan.
	Asked ports.Set
	// Promised was picked for others in this run. It is never picked, but it
	// may be pinned.
	Promised ports.Set
	// Held is picked after every free number.
	Held ports.Set
}

// unlistedAddress stands for an unknown address. No owner lists it, so it clashes
// only with owners that take every address.
const unlistedAddress = "?"

type useKey struct {
	protocols ports.Protocols
	addresses string
}

// against calls Neighbours.Against, and caches the answer.
func (a *allocation) against(use Use) Rivals {
	if a.neighbours.Against == nil {
		return Rivals{}
	}
	if a.pool != nil {
		use = a.rule.relevant(use)
	}
	key := useKey{use.Protocols, strings.Join(use.Addresses, " ")}
	rivals, cached := a.rivalsCache[key]
	if !cached {
		rivals = a.neighbours.Against(use)
		a.rivalsCache[key] = rivals
	}
	return rivals
}

// widestUse returns a port's use, with every address or protocol where those are unknown.
func (a *allocation) widestUse(protocols ports.Protocols) Use {
	return Use{protocols, a.result.Addresses}
}

// rivalsUnknown reports whether an unknown value decides whom a port clashes with.
func (a *allocation) rivalsUnknown(protocols ports.Protocols) bool {
	return a.rule.Address && a.request.Addresses.Unknown || a.rule.Protocol && protocols == 0
}

// possibleRivals is what may clash with a port, however unknown values turn out.
func (a *allocation) possibleRivals(protocols ports.Protocols) Rivals {
	return a.against(a.widestUse(protocols))
}

// certainlyTaken is what clashes with a port, however unknown values turn out.
func (a *allocation) certainlyTaken(protocols ports.Protocols) ports.Set {
	use := Use{protocols, a.request.Addresses.Value}
	if a.request.Addresses.Unknown && len(use.Addresses) == 0 {
		use.Addresses = []string{unlistedAddress}
	}
	if protocols != 0 {
		return a.against(use).Taken
	}
	takenFor := func(protocol ports.Protocols) ports.Set { return a.against(Use{protocol, use.Addresses}).Taken }
	return takenFor(ports.TCP).Intersect(takenFor(ports.UDP)).Intersect(takenFor(ports.SCTP))
}

// rivalAt describes who has a taken number.
func (a *allocation) rivalAt(number int, protocols ports.Protocols) string {
	return a.neighbours.Owner(number, Use{protocols, a.request.Addresses.Value})
}
