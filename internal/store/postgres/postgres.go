// Package postgres keeps a ledger in the table portplan.entries of a PostgreSQL database.
package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Store is a store.Store in PostgreSQL.
type Store struct {
	pool     *pgxpool.Pool
	location string
	failover store.Failover
	// released tells a request that waits for a connection that one is free.
	released chan struct{}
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
	s := &Store{pool: pool, location: describe(config.ConnConfig), failover: failover, released: make(chan struct{})}
	s.place.Store(&fullPlace)
	s.server.Store(&store.Server{})
	return s, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	rows, err := s.queryWithPlace(ctx, selectEntry, []byte(key))
	if hasCode(err, undefinedTable) {
		rows, err = s.queryWithPlace(ctx, selectNoEntry)
	}
	if err != nil {
		return nil, "", explain(err)
	}
	value, version, cluster, standby := rows[0][0], rows[0][1], rows[0][2], rows[0][3]
	s.server.Store(&store.Server{Cluster: string(cluster), Standby: string(standby) == "true"})
	if version == nil {
		return nil, "", store.ErrNotFound
	}
	return value, store.Version(version), nil
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	statement, args := insertEntry, [][]byte{[]byte(key), []byte(rand.Text()), value}
	if expected != "" {
		statement, args = updateEntry, append(args, []byte(expected))
	}
	rows, err := s.queryWithPlace(ctx, statement, args...)
	if hasCode(err, undefinedTable) {
		_, err = s.query(ctx, createTable)
		// A duplicate means that another run has just created it all.
		if err == nil || hasCode(err, duplicates...) {
			rows, err = s.queryWithPlace(ctx, statement, args...)
		}
	}
	switch {
	case err != nil:
		return "", explainWrite(err)
	case len(rows) == 0:
		return "", store.ErrConflict
	}
	return store.Version(rows[0][0]), nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	_, err := s.query(ctx, deleteEntry, []byte(key))
	if hasCode(err, undefinedTable) {
		return nil
	}
	return explainWrite(err)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	rows, err := s.query(ctx, selectKeys, []byte(prefix))
	if hasCode(err, undefinedTable) {
		return nil, nil
	}
	var keys []string
	for _, found := range rows {
		keys = append(keys, string(found[0]))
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
