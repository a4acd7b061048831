package claims

import (
	"crypto/rand"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file has the table in the package comment.

// firstRevision is below that of any note.
const firstRevision = 1

// inheritance is what a creation relies on.
type inheritance struct {
	basis
	// revision is 0 under rule 2, until the note is left.
	revision int
	// token is set under rule 3.
	token string
}

// inherit finds the claim whose numbers a new resource gets, or what to wait for first.
func (r *Rules) inherit(problems *problem.List, c Change) (inheritance, *Wait) {
	heir, fresh := c.owner(), inheritance{revision: firstRevision}
	if replaced := c.replaces(); replaced != nil {
		if claim := r.txn.Claim(replaced.Token); claim != nil {
			return inheritance{basis: basis{claim, replaced.Imported}}, nil
		}
		return fresh, nil
	}
	if deleted, found := r.deletedFor(heir); found {
		return inheritance{basis: basis{claim: deleted.claim}, revision: deleted.revision}, nil
	}

	candidates := r.candidates(heir)
	if wait := r.waitFor(heir, candidates); r.run.pending(wait) != nil {
		return fresh, &wait
	}
	if own := slices.IndexFunc(candidates, func(claim *record.Claim) bool { return r.mayInherit(claim, heir) }); own >= 0 {
		return inheritance{basis: basis{claim: candidates[own]}}, nil
	}
	for _, claim := range candidates {
		switch note, noted := r.noteOn(claim, heir); {
		case r.run.repair == recovery.Resume && claim.Owner == heir && claim.Workspace == r.txn.Workspace:
			return inheritance{basis: basis{claim, true}}, nil
		case noted && r.run.mayBeApply():
			return inheritance{basis{claim, note.TakesOver}, note.Revision, rand.Text()}, nil
		}
	}
	if r.txn.Named(heir) == nil {
		r.cancelNotes(problems, heir)
		fresh.claim = r.vacated(heir)
	}
	return fresh, nil
}

// candidates returns the live claims that have a name or a note for it, unless this run has given them to another.
func (r *Rules) candidates(heir record.Owner) []*record.Claim {
	all := slices.Clone(r.txn.Namesakes(heir))
	if noted := r.notedFor(heir); noted != nil && noted.Owner != heir {
		all = append(all, noted)
	}
	return slices.DeleteFunc(all, func(claim *record.Claim) bool { return !r.isAvailable(claim) })
}

func (r *Rules) isAvailable(claim *record.Claim) bool {
	_, continued := r.plan.continuedBy[claim.Token]
	return !continued
}

// mayInherit reports whether an heir may have a claim of this run's state. For a claim of the heir's name it
// is enough to have met the token: if the run also keeps that claim, the plan fails. A claim of another
// name may rightly be kept, so it must be planned for destruction.
func (r *Rules) mayInherit(claim *record.Claim, heir record.Owner) bool {
	stage := r.run.stageOf(claim)
	passedOn := slices.ContainsFunc(r.txn.Successors(claim), r.isSaved)
	// In a run that refreshes, a resource that is only seen is being forgotten, and no destroy will follow.
	met := stage >= Read || stage == Seen && r.run.mayBeApply()
	return !passedOn && (stage == Destroyed || met && claim.Owner == heir)
}

// waitFor returns how far the run must come before mayInherit can tell.
func (r *Rules) waitFor(heir record.Owner, candidates []*record.Claim) Wait {
	wait := Wait{stages: map[string]Stage{}}
	for _, claim := range candidates {
		for _, successor := range r.txn.Successors(claim) {
			wait.stages[successor.Token] = max(wait.stages[successor.Token], Seen)
		}
		wait.stages[claim.Token] = Read
		if claim.Owner != heir {
			wait.stages[claim.Token] = Continued
		}
		_, noted := r.noteOn(claim, heir)
		wait.unlessApply = wait.unlessApply || noted
	}
	return wait
}

// vacated returns a claim that an earlier run destroyed for an heir, if its numbers are all still to be had.
func (r *Rules) vacated(heir record.Owner) *record.Claim {
	t := r.txn
	for _, v := range t.VacatedFor(heir) {
		_, byThisRun := r.deleted.byToken[v.Claim.Token]
		open := !byThisRun && v.Workspace == t.Workspace && t.Age(v.At) < record.HoldLifetime && r.isAvailable(v.Claim)
		if open && r.placer.LossOf(v.Claim, heir) == "" {
			return v.Claim
		}
	}
	return nil
}

// withTaintAdvice adds to the refusal of a pin that may be a tainted resource's own, under its old name.
func (r *Rules) withTaintAdvice(c Change, refusals problem.List) problem.List {
	if !refusals.Failed() || c.Prior != nil {
		return refusals
	}
	for _, want := range c.Request.Wants {
		for _, occupant := range r.txn.Claimed().At(want.Number.Value) {
			if stage := r.run.stageOf(occupant.Who); stage == Seen || stage == Read {
				refusals[0].Detail += " If that is this resource, tainted and renamed, run terraform untaint first."
				return refusals
			}
		}
	}
	return refusals
}
