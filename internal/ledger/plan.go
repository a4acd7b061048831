package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/claims"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Validate finds the mistakes in a request that need neither state nor a ledger.
func Validate(request allocator.Request) (allocator.Result, problem.List) {
	return claims.Validate(request)
}

// See notes that this run's state has a token. It sends the store no request.
func (r *Run) See(token string) { r.progress.Reach(token, claims.Seen) }

// Read compares a resource's state with the ledger. It writes only to close a
// pool, to add a workspace name, or in a repair.
func (r *Run) Read(ctx context.Context, state State) (Reading, problem.List) {
	r.progress.Reach(state.Token, claims.Read)
	var reading Reading
	var problems problem.List
	for next, read := &state, (*claims.Rules).Read; next != nil && !problems.Failed(); read = (*claims.Rules).ReadMoved {
		current := *next
		reading, problems = transact(ctx, r, current.Pool, txn.MayWrite, func(p *pool) (reading Reading, problems problem.List) {
			reading, next, problems = read(p.claims, current)
			return reading, problems
		})
	}
	return reading, problems
}

// Plan decides a resource's numbers, and holds new ones for the apply.
func (r *Run) Plan(ctx context.Context, proposal Proposal) (Planned, problem.List) {
	c := claims.NewChange(proposal, r.caller.Private(proposal.Private))
	problems := c.CheckReplacement(true)
	if c.Prior != nil {
		defer r.progress.Reach(c.Prior.Token, claims.Continued)
		c, problems = r.planDeparture(ctx, c)
	}
	if problems.Failed() {
		return Planned{}, problems
	}
	outcome, more := r.planInPool(ctx, c)
	problems.Add(more)
	if outcome.Unheld && !c.IsReplacement() && !problems.Failed() {
		problems.Add(r.forecastWarning())
	}
	return c.Finish(outcome), problems
}

// planDeparture gives a change the numbers that it has outside the pool that it is planned in.
func (r *Run) planDeparture(ctx context.Context, c claims.Change) (claims.Change, problem.List) {
	var problems problem.List
	switch {
	case c.Prior.Pool == "":
		c = c.FromState(&problems)
	case c.LeavesPool():
		var left claims.Outcome
		left, problems = transact(ctx, r, c.Prior.Pool, txn.MayWrite, func(p *pool) (claims.Outcome, problem.List) { return p.claims.PlanDeparture(c) })
		if !problems.Failed() {
			c = c.Leaving(left)
		}
	}
	return c, problems
}

func (r *Run) planInPool(ctx context.Context, c claims.Change) (claims.Outcome, problem.List) {
	if c.Pool.Value == "" {
		outcome, problems := c.PlanAlone()
		if c.Pool.Unknown {
			r.doubts.NeedEveryPool(&problems)
		}
		return outcome, problems
	}
	for {
		outcome, problems := transact(ctx, r, c.Pool.Value, txn.MayWrite, func(p *pool) (claims.Outcome, problem.List) { return p.claims.Plan(c) })
		if outcome.Wait == nil {
			return outcome, problems
		}
		r.progress.Await(ctx, *outcome.Wait) // Outside the session, so that the awaited calls can run.
	}
}

func (r *Run) forecastWarning() problem.List {
	var problems problem.List
	problems.Warnf(nil, notHeld,
		"This run may not write to the ledger in %s, so its new ports are not held. An apply with write access gives these numbers, unless the pool changes first. "+
			"Terraform then reports an inconsistent final plan, and no wrong number is recorded: plan and apply again. "+
			"To replace a resource that has create_before_destroy, plan with write access.", r.caller.Store)
	return r.withoutRepeats(problems)
}

// PlanWithoutStore stands in for Run.Plan while the store is unknown.
func PlanWithoutStore(proposal Proposal) (Planned, problem.List) {
	c := claims.NewChange(proposal, record.DecodePrivate(proposal.Private, ""))
	problems := c.CheckReplacement(false)
	if c.Prior != nil {
		c = c.FromState(&problems)
	}
	if problems.Failed() {
		return Planned{}, problems
	}
	outcome, problems := c.PlanAlone()
	return c.Finish(outcome), problems
}

// PlanDelete notes that a resource is to be destroyed, and returns the private state for its Delete.
func (r *Run) PlanDelete(ctx context.Context, state State) ([]byte, problem.List) {
	defer r.progress.Reach(state.Token, claims.Destroyed)
	problems := change(ctx, r, state.Pool, txn.MayWrite, func(p *pool) problem.List { return p.claims.PlanDelete(state) })
	return r.caller.Private(state.Private).Applied().Encode(), problems
}
