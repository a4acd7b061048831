package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Usage says how a pool's numbers are used, on any address and protocol.
type Usage struct {
	Claimed ports.Set
	// Free is neither claimed nor excluded. Available is the part of it that an
	// automatic pick could get, and Held the part that plans have picked or pinned.
	Free, Available, Held ports.Set
}

// Allocation is one claimed port or block.
type Allocation struct {
	record.Port
	Claim *record.Claim
	// Since is zero if it is unknown.
	Since time.Time
}

// Hold is a number that a plan counts on, or that an owner has given up lately.
type Hold struct {
	record.Port
	Owner     record.Owner
	Addresses []string
	// Planned is false for a number that was given up.
	Planned   bool
	Workspace string
	At, Until time.Time
}

func usageOf(p *record.Pool, holds []Hold) Usage {
	return newUsage(p.Definition(), p.Claimed().Numbers().Clone(), p.Reserved().Numbers(), holds)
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

func allocationsOf(p *record.Pool, all []*record.Claim) []Allocation {
	allocations := slices.Grow([]Allocation(nil), len(all))
	for _, claim := range all {
		for _, port := range record.PortsOutside(claim, record.NumbersOf(p.Successors(claim)...)) {
			allocation := Allocation{Port: port, Claim: claim}
			if since := claim.Since(port.Start); since != 0 {
				allocation.Since = time.Unix(since, 0).UTC()
			}
			allocations = append(allocations, allocation)
		}
	}
	slices.SortStableFunc(allocations, func(x, y Allocation) int { return cmp.Compare(x.Start, y.Start) })
	return allocations
}

func liveHolds(p *record.Pool) []Hold {
	var live []Hold
	for owner, holds := range p.Holds() {
		for _, h := range holds {
			if p.Expired(h) {
				continue
			}
			at := time.Unix(h.At, 0).UTC()
			live = append(live, Hold{
				Port: record.Port{Name: h.Port, Block: h.Block, Protocols: h.Protocols}, Owner: owner, Addresses: h.Addresses,
				Planned: h.Planned(), Workspace: h.Workspace, At: at, Until: at.Add(record.HoldLifetime),
			})
		}
	}
	slices.SortFunc(live, func(x, y Hold) int {
		return cmp.Or(cmp.Compare(x.Start, y.Start), x.At.Compare(y.At), cmp.Compare(x.Owner.Name, y.Owner.Name))
	})
	return live
}
