package view

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Pool is a pool as its data source shows it.
type Pool struct {
	// Claim is the pool's own.
	Claim *record.Claim
	// Whole is false if the rest is left out, as it is during a rebuild.
	Whole       bool
	Usage       Usage
	Allocations []Allocation
}

// PoolOf accounts for a pool's applied claims.
func PoolOf(p *record.Pool, in store.Store) (Pool, problem.List) {
	claim, problems := Find(p, in, p.Owner())
	return Pool{Claim: claim, Whole: true, Usage: usageOf(p, liveHolds(p)), Allocations: allocationsOf(p, p.Claims(nil))}, problems
}

// Definition returns a copy of the pool's own claim, or nil.
func Definition(p *record.Pool) *record.Claim {
	if claim := p.Named(p.Owner()); claim != nil {
		return p.WithDetail(claim)
	}
	return nil
}

// Find returns a copy of an applied claim.
func Find(p *record.Pool, in store.Store, owner record.Owner) (*record.Claim, problem.List) {
	if claim := p.Named(owner); claim != nil {
		return p.WithDetail(claim), nil
	}
	var problems problem.List
	if owner.Kind == record.KindPool || p.ClaimCount() == 0 {
		advice.MissingPool(&problems, in, p.Name)
		return nil, problems
	}
	var names []string
	for _, claim := range p.Claims(func(claim *record.Claim) bool { return claim.Kind == owner.Kind }) {
		names = append(names, claim.Name)
	}
	problems.Errorf(problem.Path{"name"}, "No such "+string(owner.Kind),
		"Pool %q has no applied %s.%s Apply its workspace first; within one workspace, use the resource's own attributes.",
		p.Name, owner, problem.Suggest(owner.Name, names))
	return nil, problems
}

// List returns copies of the applied claims of a kind, by name. It is nil only after an error.
func List(p *record.Pool, in store.Store, kind record.Kind) ([]*record.Claim, problem.List) {
	var problems problem.List
	if to := p.RenamedTo(); to != "" {
		problems.Errorf(problem.Path{"pool"}, "Pool was renamed", "Pool %q is now called %q. Use that name.", p.Name, to)
	} else if p.ClaimCount() == 0 {
		advice.MissingPool(&problems, in, p.Name)
	}
	if problems.Failed() {
		return nil, problems
	}
	listed := p.Claims(func(claim *record.Claim) bool { return claim.Kind == kind && claim == p.Named(claim.Owner) })
	return append([]*record.Claim{}, withDetails(p, listed)...), nil
}

func withDetails(p *record.Pool, all []*record.Claim) []*record.Claim {
	for i, claim := range all {
		all[i] = p.WithDetail(claim)
	}
	return all
}
