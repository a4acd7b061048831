package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Rebuild puts the claims of states, all of one pool, into the ledger in one commit,
// and leaves the pool closed. Unless forced, it takes none of another ledger.
func (r *Run) Rebuild(ctx context.Context, name string, files []StateFile, force bool) (Rebuilt, problem.List) {
	return transact(ctx, r, name, txn.MustWrite, func(p *pool) (Rebuilt, problem.List) { return p.guard.Rebuild(files, force) })
}

// Reopen lets a closed pool give numbers again. Unless forced, it refuses while the pool waits for a state.
func (r *Run) Reopen(ctx context.Context, name string, force bool) problem.List {
	return change(ctx, r, name, txn.MustWrite, func(p *pool) problem.List { return p.guard.Reopen(force) })
}

// Choose returns what Release would free now.
func (r *Run) Choose(ctx context.Context, name string, selection Selection) (Choice, problem.List) {
	return transact(ctx, r, name, txn.MustReload, func(p *pool) (Choice, problem.List) { return p.claims.Choose(selection) })
}

// Release frees claims that no state will ever destroy.
func (r *Run) Release(ctx context.Context, name string, selection Selection) (Choice, problem.List) {
	return transact(ctx, r, name, txn.MustWrite, func(p *pool) (Choice, problem.List) { return p.claims.Release(selection) })
}
