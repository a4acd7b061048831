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
	// A moved port keeps such a number, for the caller to refuse.
	Asked ports.Set
	// Promised was picked for others in this run. It goes only to an owner
	// that no other number would serve.
	Promised ports.Set
	// Held is picked after every free number.
	Held ports.Set
}

// unlistedAddress is an address that no owner lists, so it clashes only with
// those who take every address.
const unlistedAddress = "?"

type useKey struct {
	protocols ports.Protocols
	addresses string
}

// against asks the neighbours about a use, unless they have answered before.
func (a *allocation) against(use Use) Rivals {
	if a.neighbours.Against == nil {
		return Rivals{}
	}
	if a.pool != nil {
		use = a.rule.relevant(use)
	}
	key := useKey{use.Protocols, strings.Join(use.Addresses, " ")}
	rivals, answered := a.answers[key]
	if !answered {
		rivals = a.neighbours.Against(use)
		a.answers[key] = rivals
	}
	return rivals
}

// widestUse is the most that a port may turn out to use.
func (a *allocation) widestUse(protocols ports.Protocols) Use {
	return Use{protocols, a.result.Addresses}
}

// unsure reports whether an unknown value decides whom a port clashes with.
func (a *allocation) unsure(protocols ports.Protocols) bool {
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
