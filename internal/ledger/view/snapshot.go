package view

import (
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Snapshot is all that the ledger knows of a pool.
type Snapshot struct {
	Name string
	// Pool is nil if the pool has no definition, and so is the Definition that it was made from.
	Pool       *allocator.Pool
	Definition *allocator.Definition
	// Policy is nil if the pool sets no rules for those who share it.
	Policy *policy.Definition
	// Claims is sorted by kind and name. It has the pool's own, and every Detail.
	Claims []*record.Claim
	// Allocations and Holds are sorted by port.
	Allocations []Allocation
	Holds       []Hold
	Usage
	// Workspaces lists those that have applied a claim.
	Workspaces []string
	// LastChanges has when each workspace last changed a claim, or was first seen, if that is known.
	LastChanges map[string]time.Time
	// Clashes is empty unless a rebuild has recorded two owners of a port.
	Clashes []record.Clash

	// Closure is nil for an open pool. A closed one waits for the states of the
	// workspaces in Awaited, and no state has shown the claims in Unconfirmed.
	Closure     *record.Closure
	Awaited     []string
	Unconfirmed []*record.Claim
}

// SnapshotOf leaves the closure, and what it waits for, to the caller.
func SnapshotOf(p *record.Pool) *Snapshot {
	holds := liveHolds(p)
	s := &Snapshot{
		Name: p.Name, Pool: p.Definition(), Claims: withDetails(p, p.Claims(nil)),
		Holds: holds, Usage: usageOf(p, holds), Workspaces: p.Workspaces(), LastChanges: map[string]time.Time{},
	}
	s.Allocations = allocationsOf(p, s.Claims)
	for workspace, at := range p.LastChanges() {
		s.LastChanges[workspace] = time.Unix(at, 0).UTC()
	}
	if own := p.Named(p.Owner()); own != nil {
		s.Definition, s.Policy = own.Definition, own.Policy
		s.Clashes = slices.Collect(p.Clashes(p.UniquePer()))
	}
	return s
}

// NextStep says how to reopen a closed pool.
func (s *Snapshot) NextStep() string { return advice.Reopening(s.Name, s.Closure.Cause) }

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
	on.Claims = slices.DeleteFunc(slices.Clone(s.Claims), func(c *record.Claim) bool { return elsewhere(c.Addresses) })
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
