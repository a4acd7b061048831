package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// A replacement that creates first shares its numbers with the claim that it
// replaces. If the apply stops there, the state may have both, or only the old one.

// isSaved reports whether a successor is known to have reached a state.
func (r *Rules) isSaved(successor *record.Claim) bool {
	return successor.Saved || r.run.stageOf(successor) != unseen
}

// checkFamily runs when a plan keeps a claim. It refuses to keep two of a family on one number.
func (r *Rules) checkFamily(problems *problem.List, claim *record.Claim, planned allocator.Holding) {
	t := r.txn
	r.checkSuccessors(problems, claim)
	family := t.Family(claim)
	if len(family) == 0 {
		return
	}
	txn.Remember(t, r.plan.keptInFamily, claim.Token, planned)
	for _, other := range family {
		if number := record.SharedNumber(r.placer.UniquePer(), planned, r.plan.keptInFamily[other.Token]); number != 0 {
			problems.Errorf(claim.PortsArgument(), "Port has two owners",
				"%s and %s both have port %d, because one was made to replace the other, and this plan keeps both. Remove one, or pin it to other numbers.",
				claim.Owner, other.Owner, number)
			return
		}
	}
}

// checkSuccessors tells a state that keeps a claim of a successor that it lacks, or frees that in a resume.
func (r *Rules) checkSuccessors(problems *problem.List, claim *record.Claim) {
	for _, successor := range r.txn.Successors(claim) {
		switch {
		case r.isSaved(successor):
		case r.run.repair == recovery.Resume && !r.run.mayBeApply():
			// Only in a plan: an apply never sees unchanged resources, so a live successor would look unsaved.
			r.end(successor, record.Retirement{Ending: record.EndedByTakeover}, "")
		default:
			problems.Warnf(nil, "Replacement is unfinished",
				"An apply created %s to replace %s, and stopped before it saved state. To free the new one, run once with PORTPLAN_REPAIR=resume.", successor.Owner, claim.In(r.txn.Name))
		}
	}
}

// markSaved tells later runs, which may not meet it, that a successor is in a state.
func (r *Rules) markSaved(token string) {
	if claim := *r.txn.Claim(token); len(r.txn.Predecessors(&claim)) > 0 {
		claim.Saved = true
		r.txn.Annotate(&claim)
	}
}

// dropUnsavedSuccessors runs when a state shows that it still has a claim as its current
// object. A successor that no plan has met since then never reached that state.
func (r *Rules) dropUnsavedSuccessors(claim *record.Claim) {
	for _, successor := range r.txn.Successors(claim) {
		if !r.isSaved(successor) {
			r.end(successor, record.Retirement{Ending: record.EndedByTakeover}, "")
		}
	}
}
