package record

import "slices"

// index maps a key to a short sorted list, and drops a key with its last value.
// It replaces a list and never edits one, so a caller may range over one while it writes.
type index[K, V comparable] map[K][]V

func (i index[K, V]) insert(key K, value V, compare func(V, V) int) {
	if !slices.Contains(i[key], value) {
		i[key] = slices.SortedFunc(slices.Values(append(slices.Clip(i[key]), value)), compare)
	}
}

func (i index[K, V]) remove(key K, value V) {
	rest := slices.DeleteFunc(slices.Clone(i[key]), func(other V) bool { return other == value })
	setOrDelete(i, key, rest, len(rest) > 0)
}

func setOrDelete[M ~map[K]V, K comparable, V any](entries M, key K, value V, present bool) {
	if present {
		entries[key] = value
	} else {
		delete(entries, key)
	}
}
