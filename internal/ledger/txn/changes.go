package txn

import (
	"crypto/rand"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// maxCheckpoints is how many applies may follow a restore before only a
	// missing claim can still reveal it.
	maxCheckpoints = 100
	maxPlaces      = 32
)

// Record writes a new claim, or a new revision of one.
func (t *Txn) Record(claim *record.Claim) {
	t.CountChange()
	t.Annotate(claim)
	t.write(record.DetailKey(claim.Token), claim.Detail)
	t.Delete(record.RetiredKey(claim.Token))
	t.NoteChangeIn(claim.Workspace)
	for _, v := range t.VacatedFor(claim.Owner) {
		if v.Workspace == claim.Workspace {
			t.Delete(record.VacancyKey(v.Claim.Token))
		}
	}
}

// Annotate rewrites a claim whose revision, numbers and attributes stay as they are.
func (t *Txn) Annotate(claim *record.Claim) { t.write(record.ClaimKey(claim.Token), claim.Encode()) }

// Retire removes a claim, and records how it ended.
func (t *Txn) Retire(claim *record.Claim, how record.Retirement) {
	t.CountChange()
	t.Delete(record.ClaimKey(claim.Token))
	t.Delete(record.DetailKey(claim.Token))
	how.Owner = claim.Owner
	how.Revision = claim.Revision
	how.By = t.Workspace
	how.At = t.Identity().At
	how.Order = t.NextOrder()
	t.Put(record.RetiredKey(claim.Token), how)
}

// NoteChangeIn records that a workspace, which may be unknown, is in use now.
func (t *Txn) NoteChangeIn(workspace string) {
	if workspace != "" {
		t.Put(record.WorkspaceKey(workspace), max(t.Now().Unix(), t.LastChanges()[workspace]))
	}
}

// CountChange advances the identity, once in a commit. It must come before the change.
func (t *Txn) CountChange() {
	if _, counted := t.batch.Changes[record.IdentityKey]; counted {
		return
	}
	id := t.Identity()
	id.Serial++
	id.At = max(id.At, t.Now().UnixMilli())
	if id.ID == "" {
		id.ID = rand.Text()[:record.IDLength]
	}
	if t.Blank() {
		id.Born = id.At
	}
	if !t.checkpointed {
		Assign(t, &t.checkpointed, true)
		id.Checkpoints = appendWithin(id.Checkpoints, [2]int64{id.Serial, id.At}, maxCheckpoints)
	}
	id.Lossless = t.SaidOfFailovers()
	t.Put(record.IdentityKey, withPlace(id, t.Place()))
}

// SaidOfFailovers returns the cluster whose failovers lose nothing, or "". It goes by
// this run's address, and else by what the pool has been told.
func (t *Txn) SaidOfFailovers() string {
	switch store.FailoverOf(t.Store) {
	case store.FailoverLossless:
		return t.server.Cluster
	case store.FailoverLossy:
		return ""
	}
	return t.Identity().Lossless
}

// Adopt makes the ledger stand in for the one that a stamp is from. If asOwn is set, it takes that ID.
func (t *Txn) Adopt(stamp record.Stamp, asOwn bool) {
	if stamp.Ledger == "" || t.Identity().AnswersTo(stamp) {
		return
	}
	t.CountChange()
	id := withPlace(t.Identity(), stamp.Place)
	if asOwn {
		id.ID = stamp.Ledger
	} else {
		id.Merged = append(slices.Clip(id.Merged), stamp.Ledger)
	}
	t.Put(record.IdentityKey, id)
}

func withPlace(id record.Identity, place record.Place) record.Identity {
	if !slices.Contains(id.Places, place) {
		id.Places = appendWithin(id.Places, place, maxPlaces)
	}
	return id
}

// appendWithin returns a new list, without its oldest items if it would be longer than limit.
func appendWithin[T any](list []T, item T, limit int) []T {
	return append(slices.Clone(list[max(0, len(list)+1-limit):]), item)
}
