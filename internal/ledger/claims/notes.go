package claims

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// noteFor returns this workspace's note for an heir. It is zero if there is none, and may have lapsed.
func (r *Rules) noteFor(heir record.Owner) record.Note {
	notes := r.txn.Notes()[heir]
	if own := slices.IndexFunc(notes.Pending, r.isOwn); own >= 0 && r.txn.Age(notes.At) < record.PlanMemory {
		return notes.Pending[own]
	}
	return record.Note{}
}

func (r *Rules) isOwn(n record.Note) bool { return n.Workspace == r.txn.Workspace }

// noteOn returns this workspace's note that gives a claim to an heir.
func (r *Rules) noteOn(claim *record.Claim, heir record.Owner) (record.Note, bool) {
	note := r.noteFor(heir)
	return note, note.IsOn(claim)
}

// notedFor returns the live claim that this workspace's note gives to an heir, or nil.
func (r *Rules) notedFor(heir record.Owner) *record.Claim {
	note := r.noteFor(heir)
	if claim := r.txn.Claim(note.Token); note.IsOn(claim) {
		return claim
	}
	return nil
}

// leaveNote returns the revision that an heir must plan, and whether a note has it.
func (r *Rules) leaveNote(problems *problem.List, heir record.Owner, from basis) (revision int, noted bool) {
	t, notes := r.txn, r.txn.Notes()[heir]
	if !from.takesOver {
		r.recordToken(problems, from.claim.Token)
	}
	note, found := r.noteOn(from.claim, heir)
	serves := found && (note.TakesOver || !from.takesOver)
	switch {
	case t.ReadOnly() && r.run.repair == recovery.Resume && from.takesOver:
		t.RefuseReadOnly(problems)
		return firstRevision, false
	case t.ReadOnly() && !serves:
		return firstRevision, false
	case !found:
		notes.Revision = max(notes.Revision, from.claim.Revision) + 1
		note = record.Note{Token: from.claim.Token, Of: from.claim.Revision, Workspace: t.Workspace, Revision: notes.Revision}
	}
	// Two states of one name may share this note. If either lacks the token, a create must end the old claim.
	note.TakesOver = note.TakesOver || from.takesOver
	// An apply cannot say which plan it is of, so a workspace has one note for a name.
	notes.Pending = slices.DeleteFunc(slices.Clone(notes.Pending), r.isOwn)
	notes.Pending = append(notes.Pending, note)
	if !serves || t.Age(notes.At) >= record.Renewal {
		notes.At = t.Now().Unix()
		t.Put(record.NotesKey(heir), notes)
	}
	return note.Revision, true
}

// cancelNotes drops an earlier plan's note that renames another resource to this name. Otherwise this
// plan's apply would follow that note, and inherit numbers that the plan did not show.
func (r *Rules) cancelNotes(problems *problem.List, heir record.Owner) {
	switch noted := r.notedFor(heir); {
	case noted == nil:
	case r.txn.ReadOnly():
		problems.Errorf(problem.Path{"name"}, "Earlier plan is in the way",
			"An earlier plan replaced %s with %s, and this one adds that as a new resource. Plan once with write access, which cancels the earlier plan.",
			noted.Owner, heir)
	default:
		r.dropNotes(heir, r.isOwn)
	}
}

func (r *Rules) dropNotes(heir record.Owner, matches func(record.Note) bool) {
	if notes, exist := r.txn.Notes()[heir]; exist {
		notes.Pending = slices.DeleteFunc(slices.Clone(notes.Pending), matches)
		r.txn.Put(record.NotesKey(heir), notes)
	}
}
