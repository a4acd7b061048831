package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// deleteMemory is what this run has destroyed, for the creations that may follow.
type deleteMemory struct {
	byToken map[string]deletion
	// byHeir has the claims whose plan named an heir, and byName the others.
	byHeir, byName map[record.Owner]deletion
}

type deletion struct {
	claim *record.Claim
	// revision is the one that the heir has planned.
	revision int
	// at is in Unix seconds.
	at int64
}

// deletedFor returns what this run has destroyed for an heir.
func (r *Rules) deletedFor(heir record.Owner) (deletion, bool) {
	if deleted, found := r.deleted.byHeir[heir]; found {
		return deleted, true
	}
	// No destroy named this heir, so its address has changed. Use the claim that the plan's note is on, with
	// the note's revision. With no note, use the destroyed claim of the same name.
	note := r.noteFor(heir)
	deleted := r.deleted.byToken[note.Token]
	if note.IsOn(deleted.claim) && deleted == r.deleted.byName[deleted.claim.Owner] {
		deleted.revision = note.Revision
	} else {
		deleted = r.deleted.byName[heir]
	}
	return deleted, deleted.claim != nil && r.isAvailable(deleted.claim)
}

// deletedJustNow reports whether this run destroyed a claim, and so lately that no one else can have had its numbers.
func (r *Rules) deletedJustNow(claim *record.Claim) bool {
	return r.txn.Age(r.deleted.byToken[claim.Token].at) < record.Reservation
}

// PlanDelete records that this state has the claim. It never frees a successor: if the object is deposed,
// its successor is live, and Terraform does not say which objects are deposed.
func (r *Rules) PlanDelete(state record.State) problem.List {
	var problems problem.List
	if r.txn.Claim(state.Token) != nil {
		r.recordToken(&problems, state.Token)
	}
	return problems
}

// Delete frees a resource's numbers, if its token still owns them, or keeps them
// for its replacement. state.Private is what the plan returned.
func (r *Rules) Delete(state record.State) problem.List {
	var problems problem.List
	t, heir := r.txn, r.txn.Private(state.Private).Heir
	if heir != nil && state.Token != "" && heir.Of != state.Token {
		heir = nil
	}
	_, status := r.guard.Examine(&problems, state)
	if status == record.Missing && heir != nil {
		problems = nil
		r.guard.NeedState(&problems) // The create would be refused, and state would lose the ports.
		return problems
	}
	problems = problems.Softened()
	claim := t.Claim(state.Token)
	if claim == nil || r.guard.MayBeOfClone(state) {
		r.guard.NoteDestroyed(state)
		r.explainKeptClaim(&problems, state, status, heir)
		return problems
	}

	t.NoteChangeIn(t.Workspace)
	how := record.Retirement{Ending: record.Deleted}
	if heir != nil {
		how.Heir = heir.Name
		r.dropUnsavedSuccessors(claim)
	} else if successors := t.Successors(claim); len(successors) > 0 {
		r.end(claim, record.Retirement{Ending: record.Deleted, Heir: successors[0].Name}, "")
		return problems
	}
	r.end(claim, how, "")
	r.leaveToHeir(claim, heir)
	if claim.Kind == record.KindPool && heir == nil {
		r.warnOfOrphans(&problems)
	}
	return problems
}

// end retires a claim, and frees those of its numbers that its family does not have.
func (r *Rules) end(claim *record.Claim, how record.Retirement, note string) {
	family := r.txn.Family(claim)
	r.txn.Retire(claim, how)
	r.placer.Free(claim.Owner, claim.Holding, family...)
	event := record.NewEvent(record.Freed, claim, nil)
	event.Freed, event.Note = record.PortsOutside(claim, record.NumbersOf(family...)), note
	if len(family) == 0 || len(event.Freed) > 0 {
		r.txn.Log(event)
	}
}

// leaveToHeir keeps a destroyed claim for the create that may follow. It does so even with no heir, because
// the destroy of a changed address looks like any other.
func (r *Rules) leaveToHeir(claim *record.Claim, heir *record.Heir) {
	t, to := r.txn, claim.Owner
	deleted := deletion{claim, firstRevision, t.Now().Unix()}
	if heir != nil {
		to.Name, deleted.revision = heir.Name, heir.Revision
		txn.Remember(t, r.deleted.byHeir, to, deleted)
	} else {
		txn.Remember(t, r.deleted.byName, to, deleted)
	}
	txn.Remember(t, r.deleted.byToken, claim.Token, deleted)
	vacancy := record.Vacancy{Claim: claim, Heir: to, Workspace: t.Workspace, At: deleted.at}
	_, asked := r.plan.names[to]
	_, noted := r.noteOn(claim, to)
	switch {
	case heir != nil, asked:
		t.Put(record.VacancyKey(claim.Token), vacancy)
	case noted:
		// Backdate the vacancy so that it reserves nothing: the note may be from an abandoned plan.
		vacancy.At -= int64(record.Reservation.Seconds())
		t.Put(record.VacancyKey(claim.Token), vacancy)
	}
	if to != claim.Owner {
		r.placer.Free(to, claim.Holding)
	}
}

func (r *Rules) explainKeptClaim(problems *problem.List, state record.State, status record.Status, heir *record.Heir) {
	t := r.txn
	switch {
	case state.Token == "":
		if named := t.Named(state.Owner); named != nil && heir == nil && r.run.stageOf(named) == unseen {
			problems.Warnf(nil, "Imported claim was not freed",
				"An import takes a claim over at the next apply, and %s was destroyed before that. To free it, import it, apply, then destroy it.", state.Owner)
		}
	case status == record.Taken && t.Retired()[state.Token].By != t.Workspace:
		problems.Warnf(nil, "Claim was taken over",
			"Another resource, in %s, has taken over %s and keeps its ports. It was only removed from this state.",
			advice.Workspace(t.Retired()[state.Token].By), state.Owner)
	case status == record.Missing:
		problems.Warnf(nil, "Claim was not in the ledger",
			"The ledger in %s has no record of %s, which was only removed from state. If another store has its claim, it stays there.", t.Store, state.Owner)
	}
}
