package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/view"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file serves data sources, imports and lists.

// Find returns an applied claim. A closed pool answers only in a rebuild, and only with a claim that has been rebuilt.
func (r *Run) Find(ctx context.Context, name string, owner Owner) (*Claim, problem.List) {
	return transact(ctx, r, name, txn.MustReload, func(p *pool) (*Claim, problem.List) {
		var problems problem.List
		if !p.guard.HasRebuilt(p.txn.Named(owner)) {
			p.guard.NeedWhole(&problems)
		}
		if problems.Failed() {
			return nil, problems
		}
		return view.Find(p.txn.Pool, r.caller.Store, owner)
	})
}

// Import returns the claim that an import would take over, and writes nothing.
func (r *Run) Import(ctx context.Context, name string, owner Owner) (*Claim, problem.List) {
	return transact(ctx, r, name, txn.MayWrite, func(p *pool) (*Claim, problem.List) { return view.Find(p.txn.Pool, r.caller.Store, owner) })
}

// List returns the applied claims of a kind, by name. It returns nil, and never a part of them, if the pool is in doubt.
func (r *Run) List(ctx context.Context, name string, kind Kind) ([]*Claim, problem.List) {
	return transact(ctx, r, name, txn.MustReload, func(p *pool) ([]*Claim, problem.List) {
		if whole, problems := p.guard.MayList(); !whole {
			return nil, problems
		}
		return view.List(p.txn.Pool, r.caller.Store, kind)
	})
}

// View accounts for a pool's applied claims.
func (r *Run) View(ctx context.Context, name string) (View, problem.List) {
	return transact(ctx, r, name, txn.MustReload, func(p *pool) (View, problem.List) {
		whole, problems := p.guard.MayList()
		if whole {
			return view.PoolOf(p.txn.Pool, r.caller.Store)
		}
		if own := view.Definition(p.txn.Pool); p.guard.HasRebuilt(own) {
			return View{Claim: own}, problems
		}
		return View{}, problems
	})
}

// Definitions returns the claim of every pool in the store, closed ones too, by name.
func (r *Run) Definitions(ctx context.Context) ([]*Claim, problem.List) {
	names, problems := r.Pools(ctx)
	var definitions []*Claim
	for _, name := range names {
		own, problems := transact(ctx, r, name, txn.MustReload, func(p *pool) (*Claim, problem.List) { return view.Definition(p.txn.Pool), nil })
		if problems.Failed() {
			return nil, problems
		}
		if own != nil {
			definitions = append(definitions, own)
		}
	}
	return definitions, problems
}
