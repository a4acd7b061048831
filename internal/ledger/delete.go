package ledger

import (
	"context"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// PlanDelete notes that a resource is to be destroyed, not replaced.
func (r *Run) PlanDelete(ctx context.Context, state State) problem.List {
	_, problems := transact(ctx, r, state.Pool, func(t *txn) (struct{}, problem.List) {
		// If the address changed, this run may have marked the claim for the new one.
		if claim := t.claims[state.Token]; claim != nil && claim.Mark != nil && !t.uses[claim.Token].replacing {
			t.setMark(claim, nil)
		}
		return struct{}{}, nil
	})
	return problems
}

// Delete frees a resource's numbers, if its token still owns them.
func (r *Run) Delete(ctx context.Context, state State) problem.List {
	_, problems := transact(ctx, r, state.Pool, func(t *txn) (struct{}, problem.List) { return struct{}{}, t.delete(state) })
	return problems
}

func (t *txn) delete(state State) problem.List {
	var problems problem.List
	claim := t.claims[state.Token]
	if claim == nil {
		t.explainKeptClaim(&problems, state)
		return problems
	}
	t.retire(claim, deleted)

	heir, why := claim.heir(), freed
	// The mark may be from a later plan than the one being applied, which kept the name.
	for _, owner := range slices.Compact([]Owner{heir, claim.Owner}) {
		remember(t, t.freed, owner, append(t.freed[owner], claim))
	}
	if claim.Mark.liveFor(markLifetime, t.now()) {
		why = reserved
	} else if claim.Kind == Pool {
		t.warnOfOrphans(&problems)
	}
	t.holdFreed(heir, claim.Holding, ports.Set{}, why)
	return problems
}

func (t *txn) explainKeptClaim(problems *problem.List, state State) {
	switch claim, standing := t.compare(state); {
	case state.Token == "" && claim != nil && claim.Mark == nil:
		problems.Warnf(nil, "Imported claim was not freed",
			"An import takes a claim over at the next apply, and %s was destroyed before that. To free it, import it, apply, then destroy it.", state.Owner)
	case standing == takenOver && t.retired[state.Token].Ending == imported:
		problems.Warnf(nil, "Claim was taken over",
			"Another resource or workspace has imported %s, and keeps its ports. It was only removed from this state.", state.Owner)
	case standing == behind && state.Token != "":
		problems.Warnf(nil, "Claim was not in the ledger",
			"The ledger in %s has no record of %s, which was only removed from state. If another store has its claim, it stays there.", t.run.store, state.Owner)
	}
}
