package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/claims"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Apply claims exactly the planned contents, or fails. The same Run must have
// planned the proposal, as Terraform always does.
func (r *Run) Apply(ctx context.Context, proposal Proposal, contents Contents) (Applied, problem.List) {
	r.progress.NoteApply()
	c := claims.NewChange(proposal, r.caller.Private(proposal.Private))
	var applied Applied
	var problems problem.List
	if c.LeavesPool() {
		problems = change(ctx, r, c.Prior.Pool, txn.MustWrite, func(p *pool) problem.List { return p.claims.CheckDeparture(*c.Prior) })
	}
	if c.Pool.Value != "" && !problems.Failed() {
		var more problem.List
		applied, more = transact(ctx, r, c.Pool.Value, txn.MustWrite, func(p *pool) (Applied, problem.List) { return p.claims.Apply(c, contents) })
		problems.Add(more)
		r.See(applied.Token)
	}
	if c.LeavesPool() && !problems.Failed() {
		problems.Add(change(ctx, r, c.Prior.Pool, txn.MustWrite, func(p *pool) problem.List {
			p.claims.Depart(*c.Prior, c.Pool.Value)
			return nil
		}))
	}
	return applied, problems
}

// Delete frees a resource's numbers, if its token still owns them, or keeps them
// for its replacement. state.Private is what the plan returned.
func (r *Run) Delete(ctx context.Context, state State) problem.List {
	r.progress.NoteApply()
	defer r.progress.Reach(state.Token, claims.Destroyed)
	return change(ctx, r, state.Pool, txn.MustWrite, func(p *pool) problem.List { return p.claims.Delete(state) })
}
