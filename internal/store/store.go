// Package store defines what the ledger needs from a database: values under
// keys, replaced only when they are unchanged. It holds no rules about ports.
package store

import (
	"context"
	"errors"
	"path/filepath"
)

// MaxValueSize is the largest value that every store must accept.
const MaxValueSize = 256 << 10

var (
	// ErrNotFound means that the store answered, and has no such key. A store
	// that is down or refuses the credentials never returns it.
	ErrNotFound = errors.New("no such key")

	// ErrConflict means that the key is not at the expected version.
	ErrConflict = errors.New("changed by another writer")

	// ErrReadOnly means that a Put or a Delete was refused for lack of
	// permission, and that nothing was written. The error names the missing right.
	ErrReadOnly = errors.New("write access was denied")

	// ErrUnavailable marks a failure that may pass. A write that fails so may
	// have landed, or may still land.
	ErrUnavailable = errors.New("the store is unavailable")

	// ErrBusy means that the store is healthy, but has no room for this client
	// until others finish. The request was not carried out.
	ErrBusy = errors.New("the store is busy")
)

// Version identifies one value of a key. The zero Version stands for a key
// that does not exist. No other value ever has the same one, even after the
// store is restored from a backup.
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

	// List returns every key that starts with prefix, in byte order. It changes
	// nothing in the store.
	List(ctx context.Context, prefix string) ([]string, error)

	// Restored takes a version that Get returned, and sends no request. It
	// returns any evidence that the value was not written where it was found.
	Restored(version Version) Loss

	// Close releases connections.
	Close() error

	// String says where the store is, for messages, without credentials.
	String() string
}

// IsFile reports whether a store is a local file, which other machines do not share.
func IsFile(s Store) bool { return filepath.IsAbs(s.String()) }
