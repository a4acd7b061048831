package claims

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// PlanDeparture returns the claim that a resource has in the pool that it
// leaves. If its new pool is unknown, it may turn out to stay.
func (r *Rules) PlanDeparture(c Change) (Outcome, problem.List) {
	var problems problem.List
	t := r.txn
	from, status := r.priorClaim(&problems, *c.Prior)
	switch {
	case problems.Failed():
	case status.Ended():
		problems.Add(r.disowned(*c.Prior, status))
	case c.Pool.Unknown:
	case status == record.Missing:
		r.guard.NeedState(&problems)
	case c.Prior.Token == "":
		problems.Errorf(problem.Path{"pool"}, "Import is not applied yet",
			"An import takes %s over at the next apply. Apply that with the pool unchanged, and then change it.", c.Prior.In(t.Name))
	}
	if problems.Failed() {
		return Outcome{}, problems
	}
	r.checkNotContinued(&problems, from)
	r.continueClaim(from, continuation{by: c.owner()})
	if t.Claim(c.Prior.Token) != nil {
		r.recordToken(&problems, c.Prior.Token)
	}
	left := Outcome{from: from}
	if c.Kind == record.KindPool {
		left.given = r.planRename(&problems, c.Pool)
	}
	return left, problems
}

func (r *Rules) planArrival(c Change) (Outcome, problem.List) {
	// The claim is here already if an earlier apply stopped halfway through the
	// move. An older revision is one that a restore has brought back.
	here := r.txn.Claim(c.Prior.Token)
	c.Request.ChangesPool = here == nil || here.Revision <= c.Prior.Revision
	var problems problem.List
	outcome := r.planClaim(&problems, c, basis{claim: here})
	return outcome, problems
}

// CheckDeparture runs before the arrival, so that a state which has lost its claim gains no other.
func (r *Rules) CheckDeparture(state record.State) problem.List {
	var problems problem.List
	switch _, status := r.guard.Examine(&problems, state); {
	case status == record.Missing:
		problems = nil
		r.guard.NeedState(&problems)
	case status.Ended():
		problems.Add(r.disowned(state, status))
	case state.Kind == record.KindPool:
		r.checkRename(&problems)
	}
	return problems
}

// Depart ends a resource's claim in the pool that it has left. to is "" if it has no pool any more.
func (r *Rules) Depart(state record.State, to string) {
	claim := r.txn.Claim(state.Token)
	if claim == nil {
		return // Someone has released it, or taken it over, since the arrival.
	}
	r.txn.NoteChangeIn(r.txn.Workspace)
	r.dropUnsavedSuccessors(claim)
	if to == "" {
		r.end(claim, record.Retirement{Ending: record.Deleted}, "left the pool")
		return
	}
	r.end(claim, record.Retirement{Ending: record.Moved, To: to}, fmt.Sprintf("moved to pool %q", to))
}
