package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// A state that has missed a whole replacement finds its claim gone, and creates the
// resource again. In another pool, or not at all, that would leave the heir behind.

const (
	missedReplacement       = "State has missed a replacement"
	missedReplacementAdvice = "An apply created %s, and stopped before it saved state. If this state lacks it, keep that name and pool for one run with PORTPLAN_REPAIR=resume."
)

func (r *Rules) warnOfMissedHeir(problems *problem.List, heir record.Owner) {
	claim := r.txn.Named(heir)
	if claim == nil || claim.Workspace != r.txn.Workspace || r.run.stageOf(claim) != unseen {
		return
	}
	r.run.change(func() { r.run.missedHeirs[heir] = append(r.run.missedHeirs[heir], r.txn.Name) })
	if r.run.repair != recovery.Resume {
		problems.Warnf(nil, missedReplacement, missedReplacementAdvice, heir.In(r.txn.Name))
	}
}

// checkMissedHeir refuses to create here what warnOfMissedHeir has found in another pool.
func (r *Rules) checkMissedHeir(problems *problem.List, owner record.Owner) {
	if pools := r.run.poolsOfMissed(owner); len(pools) > 0 && r.txn.Named(owner) == nil {
		problems.Errorf(nil, missedReplacement, missedReplacementAdvice, owner.In(pools[0]))
	}
}

func (r *Run) poolsOfMissed(heir record.Owner) []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.missedHeirs[heir]
}
