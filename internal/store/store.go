// Package store defines what the ledger needs from a database: values under
// keys, replaced only when they are unchanged. It holds no rules about ports.
package store

import (
	"context"
	"errors"
)

// MaxValueSize is the largest value that every store must accept.
const MaxValueSize = 256 << 10

var (
	// ErrNotFound means that the store answered, and has no such key. A store
	// that is down or refuses the credentials never returns it.
	ErrNotFound = errors.New("no such key")

	// ErrConflict means that the key is not at the expected version.
	ErrConflict = errors.New("changed by another writer")

	// ErrUnavailable marks a failure that may pass. A write that fails so may
	// have landed, or may still land.
	ErrUnavailable = errors.New("the store is unavailable")
)

// Version identifies one value of a key. The zero Version stands for a key
// that does not exist.
type Version string

// Store is a linearizable map from keys to values, safe for concurrent use.
// Callers never write the same value to a key twice, so a version may be a
// hash of the value. No error holds a secret.
type Store interface {
	// Get returns a key's value and version. It changes nothing in the store.
	Get(ctx context.Context, key string) ([]byte, Version, error)

	// Put writes a value if the key is at the expected version, and returns
	// the new version. It sets the store up on first use.
	Put(ctx context.Context, key string, value []byte, expected Version) (Version, error)

	// Delete removes a key. A missing key is no error.
	Delete(ctx context.Context, key string) error

	// Close releases connections.
	Close() error

	// String says where the store is, for messages, without credentials.
	String() string
}
