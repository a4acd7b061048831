package claims

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// ownNotes returns this workspace's notes for an heir, lapsed ones too, oldest first.
func (r *Rules) ownNotes(heir record.Owner) []record.Note {
	notes := r.txn.Notes()[heir]
	if r.txn.Age(notes.At) >= record.PlanMemory {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(notes.Pending), func(n record.Note) bool { return !r.isOwn(n) })
}

// notesFor returns those of ownNotes that are on a live claim.
func (r *Rules) notesFor(heir record.Owner) []record.Note {
	return slices.DeleteFunc(r.ownNotes(heir), r.hasLapsed)
}

func (r *Rules) isOwn(n record.Note) bool { return n.Workspace == r.txn.Workspace }

func (r *Rules) hasLapsed(n record.Note) bool { return !n.IsOn(r.txn.Claim(n.Token)) }

func (r *Rules) noteOn(claim *record.Claim, heir record.Owner) (record.Note, bool) {
	for _, note := range r.ownNotes(heir) {
		if note.IsOn(claim) {
			return note, true
		}
	}
	return record.Note{}, false
}

// leaveNote returns the revision that an heir must plan, and whether a note has it.
func (r *Rules) leaveNote(problems *problem.List, heir record.Owner, from basis) (revision int, noted bool) {
	t, notes := r.txn, r.txn.Notes()[heir]
	if !from.takesOver {
		r.noteToken(problems, from.claim.Token)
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
	// An apply goes by the last note, so this one replaces the workspace's others.
	notes.Pending = slices.DeleteFunc(slices.Clone(notes.Pending), func(n record.Note) bool { return r.isOwn(n) || r.hasLapsed(n) })
	notes.Pending = append(notes.Pending, note)
	if !serves || len(r.ownNotes(heir)) > 1 || t.Age(notes.At) >= record.Renewal {
		notes.At = t.Now().Unix()
		t.Put(record.NotesKey(heir), notes)
	}
	return note.Revision, true
}

// cancelNotes runs when a plan creates an heir that inherits nothing. Its apply could
// not be told from that of an earlier plan, which renamed another resource to it.
func (r *Rules) cancelNotes(problems *problem.List, heir record.Owner) {
	live := r.notesFor(heir)
	switch {
	case len(live) == 0:
	case r.txn.ReadOnly():
		problems.Errorf(problem.Path{"name"}, "Earlier plan is in the way",
			"An earlier plan replaced %s with %s, and this one adds that as a new resource. Plan once with write access, which cancels the earlier plan.",
			r.txn.Claim(live[0].Token).Owner, heir)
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
