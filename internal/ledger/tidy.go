package ledger

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// retiredLimit covers a destroy of the largest pool that is interrupted
	// before it saves state. A state with an older token looks ahead of the ledger.
	retiredLimit = 16384
	// planMemory is how long an expired hold is kept, to tell the apply of a
	// very old plan why its number changed.
	planMemory = 30 * day
)

// tidy keeps a pool's records bounded. It rides on a run's first commit, so
// that a run with nothing to write stays a reader.
func (t *txn) tidy() {
	if t.tidied || len(t.changes) == 0 {
		return
	}
	assign(t, &t.tidied, true)
	for _, owner := range slices.Collect(maps.Keys(t.holds)) {
		t.putHolds(owner, slices.DeleteFunc(slices.Clone(t.holds[owner]), t.spent))
	}
	if excess := len(t.retired) - retiredLimit; excess > 0 {
		oldestFirst := slices.SortedFunc(maps.Keys(t.retired), func(x, y string) int { return cmp.Compare(t.retired[x].Order, t.retired[y].Order) })
		for _, token := range oldestFirst[:excess] {
			t.write(retiredPrefix+token, nil)
		}
	}
}

// spent reports whether a hold can no longer affect a pick.
func (t *txn) spent(h hold) bool {
	if h.Reason.planned() {
		return h.age(t.now()) >= planMemory
	}
	if h.age(t.now()) >= holdLifetime {
		return true
	}
	for number := range h.All() {
		freedSince := slices.ContainsFunc(t.holders[number], func(later holder) bool { return later.order > h.Order && !later.reason.planned() })
		if !freedSince && !t.claimed.Has(number) {
			return false
		}
	}
	return true
}
