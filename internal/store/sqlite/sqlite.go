// Package sqlite keeps a ledger in one local file, which several processes may share.
package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"modernc.org/sqlite"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Store is a store.Store in a SQLite file. A missing file is an empty store.
type Store struct {
	path string
	db   *sql.DB

	// mutex admits one request at a time. The file has one lock, so more would only wait for each other.
	mutex sync.Mutex
	// left is the file as the last request left it, or nil if that is unknown.
	left fs.FileInfo
	// open is kept between requests, until idle fires. It may be nil.
	open *connection
	idle *time.Timer
}

// Open returns the store at path, without touching the file.
func Open(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("locating the ledger file: %w", err)
	}
	connector, err := sqlite.NewConnector(fileURI(path))
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	s := &Store{path: path, db: sql.OpenDB(connector)}
	s.db.SetMaxIdleConns(0) // Only begin knows when a connection may be used again.
	s.idle = time.AfterFunc(longestIdle, s.rest)
	return s, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	end := s.begin(ctx)
	defer end()
	conn, err := s.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	var value []byte
	var version store.Version
	err = conn.QueryRowContext(ctx, `SELECT value, version FROM entries WHERE key = ?`, key).Scan(&value, &version)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, "", store.ErrNotFound
	}
	return value, version, explain(err)
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	end := s.begin(ctx)
	defer end()
	version := rand.Text()
	statement, args := `INSERT INTO entries VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING`, []any{key, version, value}
	if expected != "" {
		statement, args = `UPDATE entries SET version = ?2, value = ?3 WHERE key = ?1 AND version = ?4`, append(args, expected)
	}
	written, err := s.change(ctx, statement, args...)
	if errors.Is(err, store.ErrNotFound) && expected == "" {
		if err := s.create(ctx); err != nil {
			return "", err
		}
		written, err = s.change(ctx, statement, args...)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	if written == 0 {
		return "", store.ErrConflict
	}
	return store.Version(version), nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	end := s.begin(ctx)
	defer end()
	_, err := s.change(ctx, `DELETE FROM entries WHERE key = ?`, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	end := s.begin(ctx)
	defer end()
	conn, err := s.connect(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows, err := conn.QueryContext(ctx, `SELECT key FROM entries WHERE substr(key, 1, length(?1)) = ?1 ORDER BY key`, prefix)
	if err != nil {
		return nil, explain(err)
	}
	defer rows.Close()
	var keys []string
	for rows.Next() {
		var key string
		if err := rows.Scan(&key); err != nil {
			return nil, explain(err)
		}
		keys = append(keys, key)
	}
	return keys, explain(rows.Err())
}

// Restored implements store.Store. A file has no evidence to give: copying
// it, or keeping it in a cache between runs, is normal use.
func (s *Store) Restored(store.Version) store.Loss { return store.Loss{} }

// Close implements store.Store.
func (s *Store) Close() error {
	s.rest()
	return s.db.Close()
}

// String implements store.Store.
func (s *Store) String() string { return s.path }
