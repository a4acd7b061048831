package ledger

import "slices"

// index maps a key to a short sorted list, and drops a key with its last value.
type index[K comparable, V any] map[K][]V

// insert ignores a value that compares equal to one already there.
func (i index[K, V]) insert(key K, value V, compare func(V, V) int) {
	if at, present := slices.BinarySearchFunc(i[key], value, compare); !present {
		i[key] = slices.Insert(i[key], at, value)
	}
}

func (i index[K, V]) remove(key K, match func(V) bool) {
	if i[key] = slices.DeleteFunc(i[key], match); len(i[key]) == 0 {
		delete(i, key)
	}
}
