package txn

// OnUndo registers how to take back a change of memory, should the rules run again.
func (t *Txn) OnUndo(undo func()) { t.undo = append(t.undo, undo) }

// Assign changes a variable, undoably.
func Assign[T any](t *Txn, variable *T, value T) {
	old := *variable
	*variable = value
	t.OnUndo(func() { *variable = old })
}

// Remember changes a map's entry, undoably.
func Remember[K comparable, V any](t *Txn, entries map[K]V, key K, value V) {
	Forget(t, entries, key)
	entries[key] = value
	t.OnUndo(func() { delete(entries, key) })
}

// Forget deletes a map's entry, undoably.
func Forget[K comparable, V any](t *Txn, entries map[K]V, key K) {
	if old, existed := entries[key]; existed {
		delete(entries, key)
		t.OnUndo(func() { entries[key] = old })
	}
}
