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
	old, existed := entries[key]
	entries[key] = value
	t.OnUndo(func() {
		if existed {
			entries[key] = old
		} else {
			delete(entries, key)
		}
	})
}
