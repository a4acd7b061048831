// Package postgres keeps a ledger in the table portplan.entries of a PostgreSQL database.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// The table is always named with its schema. Through search_path, two roles
// could find different ledgers, and a role without access would find none.
const (
	selectEntry = `SELECT value, version FROM portplan.entries WHERE key = $1`
	insertEntry = `INSERT INTO portplan.entries VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	updateEntry = `UPDATE portplan.entries SET version = $2, value = $3 WHERE key = $1 AND version = $4`
	deleteEntry = `DELETE FROM portplan.entries WHERE key = $1`

	// CREATE SCHEMA IF NOT EXISTS needs a right on the database even when it does nothing.
	createTable = `DO $$ BEGIN
		IF to_regnamespace('portplan') IS NULL THEN CREATE SCHEMA portplan; END IF;
		CREATE TABLE IF NOT EXISTS portplan.entries (key text PRIMARY KEY, version text NOT NULL, value bytea);
	END $$`
)

// Store is a store.Store in PostgreSQL.
type Store struct {
	pool     *pgxpool.Pool
	location string
}

// Open returns the store at a postgres:// URL, which the PG* variables
// complete. It does not connect.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseConfig(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("preparing connections to PostgreSQL: %w", err)
	}
	return &Store{pool: pool, location: describe(config.ConnConfig)}, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	var value []byte
	var version string
	err := s.pool.QueryRow(ctx, selectEntry, key).Scan(&value, &version)
	if errors.Is(err, pgx.ErrNoRows) || hasCode(err, undefinedTable) {
		return nil, "", store.ErrNotFound
	}
	return value, store.Version(version), explain(err)
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	version := rand.Text()
	statement, args := insertEntry, []any{key, version, value}
	if expected != "" {
		statement, args = updateEntry, append(args, string(expected))
	}
	result, err := s.pool.Exec(ctx, statement, args...)
	if hasCode(err, undefinedTable) {
		// A duplicate means that another run has just created it all.
		if _, err = s.pool.Exec(ctx, createTable); err == nil || hasCode(err, duplicates...) {
			result, err = s.pool.Exec(ctx, statement, args...)
		}
	}
	if err != nil {
		return "", explain(err)
	}
	if result.RowsAffected() == 0 {
		return "", store.ErrConflict
	}
	return store.Version(version), nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	if _, err := s.pool.Exec(ctx, deleteEntry, key); !hasCode(err, undefinedTable) {
		return explain(err)
	}
	return nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// String implements store.Store.
func (s *Store) String() string { return s.location }
