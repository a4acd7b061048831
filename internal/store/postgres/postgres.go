// Package postgres keeps a ledger in the table portplan.entries of a PostgreSQL database.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Store is a store.Store in PostgreSQL.
type Store struct {
	pool     *pgxpool.Pool
	location string
	failover store.Failover
	// place is the SQL that stands for {place} in statements.
	place atomic.Pointer[placeSQL]
	// server is the one that answered the last Get.
	server atomic.Pointer[store.Server]
}

// Open returns the store at a postgres:// URL, which the PG* variables
// complete. It does not connect.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseConfig(url)
	if err != nil {
		return nil, err
	}
	failover, err := takeFailoverOption(config.ConnConfig)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("preparing connections to PostgreSQL: %w", err)
	}
	s := &Store{pool: pool, location: describe(config.ConnConfig), failover: failover}
	s.place.Store(&fullPlace)
	s.server.Store(&store.Server{})
	return s, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	var value []byte
	var version *store.Version
	var server store.Server
	err := s.queryRow(ctx, selectEntry, []any{key}, &value, &version, &server.Cluster, &server.Standby)
	if hasCode(err, undefinedTable) {
		err = s.queryRow(ctx, selectServer, nil, &server.Cluster, &server.Standby)
	}
	if err != nil {
		return nil, "", explain(err)
	}
	s.server.Store(&server)
	if version == nil {
		return nil, "", store.ErrNotFound
	}
	return value, *version, nil
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	statement, args := insertEntry, []any{key, rand.Text(), value}
	if expected != "" {
		statement, args = updateEntry, append(args, string(expected))
	}
	var version string
	err := s.queryRow(ctx, statement, args, &version)
	if hasCode(err, undefinedTable) {
		_, err = s.pool.Exec(ctx, createTable)
		// A duplicate means that another run has just created it all.
		if err == nil || hasCode(err, duplicates...) {
			err = s.queryRow(ctx, statement, args, &version)
		}
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return "", store.ErrConflict
	}
	return store.Version(version), explainWrite(err)
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	_, err := s.pool.Exec(ctx, deleteEntry, key)
	if hasCode(err, undefinedTable) {
		return nil
	}
	return explainWrite(err)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	rows, _ := s.pool.Query(ctx, selectKeys, prefix) // The rows carry the error.
	keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if hasCode(err, undefinedTable) {
		return nil, nil
	}
	return keys, explain(err)
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}

// String implements store.Store.
func (s *Store) String() string { return s.location }
