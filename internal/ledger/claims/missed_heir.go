package claims

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// A state that has missed a whole replacement finds its claim gone, and creates the
// resource again. In another pool, or not at all, that would leave the heir behind.

const (
	missedReplacement       = "State has missed a replacement"
	missedReplacementAdvice = "An apply created %s, and stopped before it saved state. To take it back, keep that name and pool for one run with PORTPLAN_REPAIR=resume."
)

func (r *Rules) noteMissedHeir(problems *problem.List, heir record.Owner) {
	claim := r.txn.Named(heir)
	if claim == nil || !claim.IsIn(r.txn.Workspace) || r.run.stageOf(claim) != unseen {
		return
	}
	r.run.change(func() { r.run.missedHeirs[heir] = append(r.run.missedHeirs[heir], r.txn.Name) })
	if r.run.repair != recovery.Resume {
		problems.Warnf(nil, missedReplacement, missedReplacementAdvice, heir.In(r.txn.Name))
	}
}

// checkMissedHeir refuses to create in this pool what noteMissedHeir has found only in others.
func (r *Rules) checkMissedHeir(problems *problem.List, owner record.Owner) {
	if pools := r.run.poolsOfMissed(owner); len(pools) > 0 && !slices.Contains(pools, r.txn.Name) {
		problems.Errorf(nil, missedReplacement, missedReplacementAdvice, owner.In(pools[0]))
	}
}

func (r *Run) poolsOfMissed(heir record.Owner) []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.missedHeirs[heir]
}
