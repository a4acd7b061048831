package claims

import (
	"cmp"
	"crypto/rand"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Applied is what a resource's state must record. It is zero without a pool.
type Applied struct {
	Token    string
	Revision int
	Private  []byte
}

// Apply claims exactly the planned contents in this pool, or fails. The same
// Rules must have planned the change, as Terraform always has them do.
func (r *Rules) Apply(c Change, contents record.Contents) (Applied, problem.List) {
	if c.startsClaim() {
		return r.create(c, contents)
	}
	return r.update(c, contents)
}

func (r *Rules) create(c Change, contents record.Contents) (Applied, problem.List) {
	var problems problem.List
	t, inherited := r.txn, r.plan.inherited[c.owner()]
	from := inherited.claim
	live := from != nil && t.Claim(from.Token) != nil
	if live {
		from = t.Claim(from.Token)
		note, noted := r.noteOn(from, c.owner())
		if !noted || note.Revision != inherited.revision {
			r.refuseName(&problems, c, from)
			return Applied{}, problems
		}
		inherited.basis = basis{from, note.TakesOver}
	}
	r.recheck(&problems, c, inherited.basis, contents)
	if problems.Failed() {
		return Applied{}, problems
	}

	claim := r.newClaim(c, contents, from)
	claim.Token = cmp.Or(inherited.token, rand.Text())
	claim.Revision = inherited.revision
	action := record.Replaced
	switch {
	case from == nil:
		action = record.Claimed
	case inherited.takesOver:
		action = record.TakenOver
		r.takeOver(from, claim)
	case live:
		r.dropUnsavedSuccessors(from)
		t.Link(claim, t.Family(from))
		claim.Replaces = append(claim.Replaces, from.Token)
		claim.SharedSince = t.Now().Unix()
	default:
		t.Link(claim, t.Family(from))
		t.Delete(record.VacancyKey(from.Token))
		r.placer.DropHolds(from.Owner, claim.Numbers())
	}
	r.dropNotes(claim.Owner, func(record.Note) bool { return true })
	return r.commit(action, from, claim, c), nil
}

func (r *Rules) update(c Change, contents record.Contents) (Applied, problem.List) {
	var problems problem.List
	t, importing := r.txn, c.Prior.Token == ""
	from, status := t.Claim(c.Prior.Token), record.Current
	if !c.LeavesPool() {
		from, status = r.priorClaim(&problems, *c.Prior)
	}
	if status.Ended() {
		problems.Add(r.disowned(*c.Prior, status))
	}
	if !problems.Failed() {
		r.recheck(&problems, c, basis{from, importing}, contents)
	}
	if problems.Failed() {
		return Applied{}, problems
	}
	if status == record.Missing {
		// State stays fit for the right ledger, whose next refresh shows the change as still to be made.
		private := c.private.Applied()
		private.Unrecorded = true
		return Applied{from.Token, from.Revision, private.Encode()}, problems
	}

	claim := r.newClaim(c, contents, from)
	claim.Token = cmp.Or(c.Prior.Token, rand.Text())
	claim.Revision = max(claim.Revision, c.Prior.Revision+1)
	action := record.Changed
	switch {
	case from == nil:
		action = record.Claimed
	case importing:
		action = record.TakenOver
		r.takeOver(from, claim)
	default:
		r.dropUnsavedSuccessors(from)
		t.Link(claim, t.Predecessors(from))
		claim.Saved = len(claim.Replaces) > 0
		r.placer.Free(claim.Owner, from.Holding, claim)
	}
	return r.commit(action, from, claim, c), problems
}

// recheck tests the plan against the pool as it is now. The commit succeeds
// only if the pool is still so, which is what keeps every number unique.
func (r *Rules) recheck(problems *problem.List, c Change, from basis, contents record.Contents) {
	var found problem.List
	r.checkName(&found, c, from.claim)
	if from.takesOver && from.claim != nil {
		r.checkTakeover(&found, from.claim)
	}
	switch {
	case found.Failed():
	case c.Kind == record.KindPool:
		r.checkDefinition(&found, *contents.Definition)
	default:
		r.recheckNumbers(&found, c, from, contents)
	}
	if found = found.Errors(); len(found) > 0 {
		found[0].Detail += "\n\nThe pool has changed since the plan was made, and nothing was recorded. Plan again."
		problems.Add(found)
	}
}

func (r *Rules) recheckNumbers(problems *problem.List, c Change, from basis, contents record.Contents) {
	if from.claim != nil && r.txn.Retired()[from.claim.Token].Ending != "" {
		if loss := r.placer.LossOf(from.claim, c.owner()); loss != "" {
			problems.Errorf(nil, "Port is taken", "While %s was being replaced, %s.", from.claim.Owner, loss)
			return
		}
	}
	fresh, refusals := r.placer.Recheck(r.demand(c, from.claim), contents.Holding)
	if fresh || r.needsEveryClaim(c, from) {
		r.needWholePool(problems, r.txn.Definition() != nil)
	}
	problems.Add(refusals)
	if !problems.Failed() {
		r.recheckSharing(problems, c, from, contents)
	}
}

// newClaim returns the claim that follows from, which may be nil. It has no token yet.
func (r *Rules) newClaim(c Change, contents record.Contents, from *record.Claim) *record.Claim {
	t := r.txn
	claim := &record.Claim{Owner: c.owner(), Revision: firstRevision, Contents: contents, Workspace: t.Workspace, Created: t.Now().Unix()}
	switch {
	case from != nil:
		claim.Revision, claim.SeenBy, claim.SharedSince = from.Revision+1, from.SeenBy, from.SharedSince
		claim.KeepTimes(from, t.Now())
	case t.RecordedClosure() != nil:
		claim.SeenBy = t.RecordedClosure().ID // Its state is this run's, so no rebuild need find it.
	}
	return claim
}

// takeOver ends a claim that another state has, and all that shares its numbers there.
func (r *Rules) takeOver(from, claim *record.Claim) {
	for _, ended := range append(r.txn.Predecessors(from), from) {
		if r.txn.Claim(ended.Token) != nil {
			r.txn.Retire(ended, record.Retirement{Ending: record.EndedByTakeover})
		}
		r.placer.Free(claim.Owner, ended.Holding, claim)
	}
}

func (r *Rules) commit(action record.Action, from, claim *record.Claim, c Change) Applied {
	r.txn.Record(claim)
	r.placer.DropHolds(claim.Owner, claim.Numbers())
	if claim.Kind == record.KindPool {
		r.placer.HoldExpected()
	}
	r.txn.Log(record.NewEvent(action, from, claim))
	return Applied{claim.Token, claim.Revision, r.guard.StampChanged(claim.Kind, c.private).Encode()}
}
