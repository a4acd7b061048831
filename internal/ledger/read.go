package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Reading is what a refresh must do to a resource's state. The zero value
// leaves it alone.
type Reading struct {
	// Gone says that the claim was deleted.
	Gone bool
	// Later is the claim, if it has changed since the state was written.
	Later *Claim
}

// Read compares a resource's state with the ledger. It writes only in a repair.
func (r *Run) Read(ctx context.Context, state State) (Reading, problem.List) {
	return transact(ctx, r, state.Pool, func(t *txn) (Reading, problem.List) { return t.readState(state) })
}

func (t *txn) readState(state State) (Reading, problem.List) {
	var problems problem.List
	claim, standing := t.repair(&problems, state)
	switch standing {
	case gone:
		return Reading{Gone: true}, problems
	case takenOver:
		return Reading{}, append(problems, t.disowned(state, standing).Softened()...)
	case behind:
		t.noteBehind(&problems, state)
		return Reading{}, problems
	}
	if state.Token != "" {
		remember(t, t.read, state.Token, true)
	}
	t.warnOfClash(&problems, claim)
	t.warnOfRebuild(&problems)
	if standing == outdated {
		return Reading{Later: t.withDetail(claim)}, problems
	}
	return Reading{}, problems
}

// warnOfClash reports two owners of one number or name, which only a rebuild records.
func (t *txn) warnOfClash(problems *problem.List, claim *Claim) {
	if number, rival := t.rival(claim); rival != nil {
		problems.Warnf(nil, "Port has two owners",
			"In pool %q, port %d is in the states of both %s and %s, so a rebuild recorded both. Pin one of them to another number.",
			t.name, number, claim.describe(number), rival.describe(number))
	}
	if len(t.named[claim.Owner]) > 1 {
		problems.Warnf(nil, "Name has two owners",
			"Two states have %s, so a rebuild recorded both. Rename or destroy one of them.", claim.in(t.name))
	}
}
