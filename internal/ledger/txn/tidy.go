package txn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// retiredLimit covers a destroy of the largest pool that is interrupted
// before it saves state. A state with an older token is refused.
const retiredLimit = 16384

// tidy keeps a pool's records bounded. It joins a run's first commit, so
// that a run with nothing to write stays a reader.
func (t *Txn) tidy() {
	if t.tidied || !t.hasChanges() {
		return
	}
	Assign(t, &t.tidied, true)
	for key := range t.Outdated() {
		t.batch.Changes[key] = t.Raw(key)
	}
	t.dropSpentPlans()
	for token, missed := range maps.Clone(t.Missed()) {
		if !t.StillMissing(missed) {
			t.Delete(record.MissedKey(token))
		}
	}
	t.dropFormerWorkspaces()
	t.DateWorkspaces()
	t.forgetOldestRetirements()
}

func (t *Txn) dropSpentPlans() {
	for owner, holds := range maps.Clone(t.Holds()) {
		if slices.ContainsFunc(holds, t.spent) {
			t.PutHolds(owner, slices.DeleteFunc(slices.Clone(holds), t.spent))
		}
	}
	for heir, notes := range maps.Clone(t.Notes()) {
		if t.Age(notes.At) >= record.PlanMemory {
			t.Delete(record.NotesKey(heir))
		}
	}
	for token, v := range maps.Clone(t.Vacancies()) {
		if t.Age(v.At) >= record.HoldLifetime {
			t.Delete(record.VacancyKey(token))
		}
	}
}

// spent reports whether a hold can no longer affect a pick.
func (t *Txn) spent(h record.Hold) bool {
	if h.Planned() {
		return t.Age(h.At) >= record.PlanMemory
	}
	return t.Expired(h) || t.usedSince(h).Covers(h.Block)
}

// usedSince returns the freed numbers that have been claimed again, and perhaps freed again.
func (t *Txn) usedSince(h record.Hold) ports.Set {
	var used ports.Set
	for claimed := range t.Claimed().Meetings(t.UniquePer(), h.Block, h.Use) {
		used.Add(claimed.Block)
	}
	for held := range t.Held().Meetings(t.UniquePer(), h.Block, h.Use) {
		if later := held.Who; later.Order > h.Order && !later.Planned && len(t.VacatedFor(later.Owner)) == 0 {
			used.Add(held.Block)
		}
	}
	return used
}

// DateWorkspaces records the first sighting of each workspace that has a claim, and no time yet.
func (t *Txn) DateWorkspaces() {
	for workspace := range t.Shares() {
		if _, dated := t.LastChanges()[workspace]; !dated {
			t.NoteChangeIn(workspace)
		}
	}
}

// dropFormerWorkspaces forgets those that have had no claim here for a long time.
func (t *Txn) dropFormerWorkspaces() {
	former := maps.Clone(t.LastChanges())
	maps.DeleteFunc(former, func(workspace string, at int64) bool {
		return t.Shares()[workspace].Claims > 0 || t.Age(at) < record.PlanMemory
	})
	if len(former) == 0 {
		return
	}
	for _, claim := range t.Claims(func(claim *record.Claim) bool { return len(claim.AlsoIn) > 0 }) {
		for _, workspace := range claim.AlsoIn {
			delete(former, workspace)
		}
	}
	for workspace := range former {
		t.Delete(record.WorkspaceKey(workspace))
	}
}

func (t *Txn) forgetOldestRetirements() {
	retired := t.Retired()
	excess := len(retired) - retiredLimit
	if excess <= 0 {
		return
	}
	t.CountChange()
	id := t.Identity()
	oldestFirst := slices.SortedFunc(maps.Keys(retired), func(x, y string) int { return cmp.Compare(retired[x].Order, retired[y].Order) })
	for _, token := range oldestFirst[:excess] {
		id.Forgotten = max(id.Forgotten, retired[token].At)
		t.Delete(record.RetiredKey(token))
	}
	t.Put(record.IdentityKey, id)
}
