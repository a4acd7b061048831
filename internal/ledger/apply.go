package ledger

import (
	"context"
	"crypto/rand"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Applied is what a resource's state must record.
type Applied struct {
	Token    string
	Revision int
}

// Apply claims exactly the planned contents, or fails. The same Run must have
// planned the proposal, as Terraform always does.
func (r *Run) Apply(ctx context.Context, p Proposal, contents Contents) (Applied, problem.List) {
	return transact(ctx, r, p.Pool, func(t *txn) (Applied, problem.List) { return t.apply(p, contents) })
}

func (t *txn) apply(p Proposal, contents Contents) (Applied, problem.List) {
	from, standing := t.origin(p)
	if standing == gone || standing == takenOver {
		return Applied{}, t.disowned(*p.Prior, standing)
	}
	if problems := t.recheck(p, from, contents, standing); problems.Failed() {
		problems[0].Detail += "\n\nThe pool has changed since the plan was made, and nothing was recorded. Plan again."
		return Applied{}, problems
	}
	if standing == behind {
		// State is the record, and a rebuild will copy it.
		return Applied{from.Token, from.Revision + 1}, nil
	}

	if p.Kind == Pool && len(t.records) == 0 {
		assign(t, &t.foundBlank, true)
	}
	claim := &Claim{Owner: p.owner(), Token: rand.Text(), Revision: 1, Contents: contents}
	live := from != nil && t.claims[from.Token] != nil
	switch {
	case !live:
	case p.Prior == nil:
		t.retire(from, replaced)
	case p.Prior.Token == "":
		claim.Revision = from.Revision + 1
		t.retire(from, imported)
	default:
		claim.Token, claim.Revision = from.Token, from.Revision+1
	}
	t.record(claim)
	numbers := claim.Numbers()
	t.releaseHolds(claim.Owner, numbers)
	if live {
		t.holdFreed(claim.Owner, from.Holding, numbers, freed)
	}
	return Applied{claim.Token, claim.Revision}, nil
}

// recheck tests the plan against the pool as it is now. The commit succeeds
// only if the pool is still so, which is what keeps every number unique.
func (t *txn) recheck(p Proposal, from *Claim, contents Contents, standing standing) problem.List {
	var problems problem.List
	if t.checkName(&problems, p, from); problems.Failed() {
		return problems
	}
	if p.Kind == Pool {
		t.checkShrink(&problems, contents.Definition, from)
		return problems
	}
	if from != nil && standing != behind && t.claims[from.Token] == nil {
		if number, rival := t.rival(from); rival != nil {
			problems.Errorf(nil, "Port is taken", "While %s was being replaced, port %d went to %s.", from.Owner, number, rival.describe(number))
			return problems
		}
	}
	result, refusals := t.allocate(t.pool(t.definition()), p.owner(), from, p.Request.Pinned(contents.Holding))
	if from == nil || len(result.Fresh) > 0 {
		t.rely(&problems, t.definition() != nil)
	}
	return append(problems, refusals...)
}
