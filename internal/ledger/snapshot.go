package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Pools returns the name of every pool that the store has records of.
func (r *Run) Pools(ctx context.Context) ([]string, problem.List) {
	names, err := journal.Pools(ctx, r.store)
	if err != nil {
		return nil, storeFailure(err)
	}
	return names, nil
}

// Snapshot is all that the ledger knows of a pool, whether it is open or closed.
type Snapshot struct {
	Name string
	// Pool is nil if the pool has no definition, and so is the Definition that it was made from.
	Pool       *allocator.Pool
	Definition *allocator.Definition
	// Policy is nil if the pool sets no rules for those who share it.
	Policy *policy.Definition
	// Claims is sorted by kind and name. It has the pool's own, and every Detail.
	Claims []*Claim
	// Allocations and Holds are sorted by port.
	Allocations []Allocation
	Holds       []Hold
	Usage
	// Workspaces lists those that are known to have claims.
	Workspaces []string
	// Clashes is empty unless a rebuild has recorded two owners of a port.
	Clashes []Clash

	// Closure is nil for an open pool. A closed one waits for the states of the
	// workspaces in Awaited, and no state has shown the claims in Unconfirmed.
	Closure     *Closure
	Awaited     []string
	Unconfirmed []*Claim
}

// Usage says how a pool's numbers are used, on any address and protocol.
type Usage struct {
	Claimed ports.Set
	// Free is neither claimed nor excluded. Available is the part of it that an
	// automatic pick could get, and Held the part that plans have picked or pinned.
	Free, Available, Held ports.Set
}

// Allocation is one claimed port or block.
type Allocation struct {
	Port
	Claim *Claim
	// Since is zero if it is unknown.
	Since time.Time
}

// Hold is a number that a plan counts on, or that an owner has given up lately.
type Hold struct {
	Port
	Owner     Owner
	Addresses []string
	// Planned is false for a number that was given up.
	Planned   bool
	Workspace string
	At, Until time.Time
}

// Snapshot returns a pool as it is now. One that was never written is empty.
func (r *Run) Snapshot(ctx context.Context, pool string) (*Snapshot, problem.List) {
	return transact(ctx, r, pool, mustReload, func(t *txn) (*Snapshot, problem.List) { return t.snapshot(), nil })
}

func (t *txn) snapshot() *Snapshot {
	holds := t.liveHolds()
	s := &Snapshot{
		Name: t.name, Pool: t.storedPool(), Claims: t.withDetails(t.sortedClaims(everyClaim)),
		Holds: holds, Usage: t.usage(holds), Workspaces: t.workspaces(),
		Closure: t.closure(), Awaited: t.awaited(), Unconfirmed: t.unconfirmed(),
	}
	if t.lossInStore != "" && t.run.ReadOnly {
		s.Closure = &Closure{Why: t.lossInStore} // Nobody has recorded it yet, least of all this run.
	}
	s.Allocations = t.allocations(s.Claims)
	if s.Pool != nil {
		s.Definition = t.definition().Definition
		s.Policy = t.definition().Policy
		s.Clashes = slices.Collect(t.clashes(s.Pool.UniquePer()))
	}
	return s
}

// On returns the pool as an app on one canonical address finds it: without what
// owners have on other addresses, if the pool's rule tells those apart.
func (s *Snapshot) On(address string) *Snapshot {
	if !s.Pool.UniquePer().Address || address == "" {
		return s
	}
	elsewhere := func(addresses []string) bool {
		_, meet := s.Pool.UniquePer().Clash(allocator.Use{Addresses: addresses}, allocator.Use{Addresses: []string{address}})
		return !meet
	}
	on := *s
	on.Claims = slices.DeleteFunc(slices.Clone(s.Claims), func(c *Claim) bool { return elsewhere(c.Addresses) })
	on.Allocations = slices.DeleteFunc(slices.Clone(s.Allocations), func(a Allocation) bool { return elsewhere(a.Claim.Addresses) })
	on.Holds = slices.DeleteFunc(slices.Clone(s.Holds), func(h Hold) bool { return elsewhere(h.Addresses) })

	var claimed ports.Set
	for _, allocation := range on.Allocations {
		claimed.Add(allocation.Block)
	}
	reserved := s.Pool.Pickable().Without(s.Claimed, s.Available)
	on.Usage = newUsage(s.Pool, claimed, reserved, on.Holds)
	return &on
}

func (r *records) withDetails(claims []*Claim) []*Claim {
	for i, claim := range claims {
		claims[i] = r.withDetail(claim)
	}
	return claims
}

func (r *records) usage(holds []Hold) Usage {
	return newUsage(r.storedPool(), r.claimed.Numbers().Clone(), r.reserved.Numbers(), holds)
}

func newUsage(pool *allocator.Pool, claimed, reserved ports.Set, holds []Hold) Usage {
	usage := Usage{Claimed: claimed}
	if pool != nil {
		usage.Free = pool.Usable().Minus(claimed)
		usage.Available = pool.Pickable().Without(claimed, reserved)
	}
	for _, h := range holds {
		if h.Planned {
			usage.Held.Add(h.Block)
		}
	}
	usage.Held = usage.Held.Minus(claimed)
	return usage
}

// allocations lists the ports of claims. One that a replacement shares is listed for the replacement alone.
func (r *records) allocations(claims []*Claim) []Allocation {
	var allocations []Allocation
	for _, claim := range claims {
		var passedOn ports.Set
		for _, successor := range r.successors[claim.Token] {
			passedOn = passedOn.Union(successor.Numbers())
		}
		for _, port := range portsOutside(claim, passedOn) {
			allocation := Allocation{Port: port, Claim: claim}
			if since := claim.since(port.Start); since != 0 {
				allocation.Since = time.Unix(since, 0).UTC()
			}
			allocations = append(allocations, allocation)
		}
	}
	slices.SortStableFunc(allocations, func(x, y Allocation) int { return cmp.Compare(x.Start, y.Start) })
	return allocations
}

func (r *records) liveHolds() []Hold {
	var live []Hold
	for owner, holds := range r.holds {
		for _, h := range holds {
			if r.expired(h) {
				continue
			}
			at := time.Unix(h.At, 0).UTC()
			live = append(live, Hold{
				Port: Port{h.Port, h.Block, h.Protocols}, Owner: owner, Addresses: h.Addresses,
				Planned: h.Reason.planned(), Workspace: h.Workspace, At: at, Until: at.Add(holdLifetime),
			})
		}
	}
	slices.SortFunc(live, func(x, y Hold) int {
		return cmp.Or(cmp.Compare(x.Start, y.Start), x.At.Compare(y.At), cmp.Compare(x.Owner.Name, y.Owner.Name))
	})
	return live
}
