package postgres

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// The table is always named with its schema. Through search_path, two roles
// could find different ledgers, and a role without access would find none.
const (
	// The join gives a row, which describes the server, for a missing key too.
	selectEntry = `SELECT value, version || ' ' || {place}, {cluster}::text, pg_is_in_recovery()::text
		FROM (SELECT) AS always LEFT JOIN portplan.entries ON key = $1`
	selectNoEntry = `SELECT NULL, NULL, {cluster}::text, pg_is_in_recovery()::text`
	insertEntry   = `INSERT INTO portplan.entries VALUES ($1, $2 || '@' || {place}, $3)
		ON CONFLICT DO NOTHING RETURNING version || ' ' || {place}`
	updateEntry = `UPDATE portplan.entries SET version = $2 || '@' || {place}, value = $3
		WHERE key = $1 AND version || ' ' || {place} = $4 RETURNING version || ' ' || {place}`
	deleteEntry = `DELETE FROM portplan.entries WHERE key = $1`
	selectKeys  = `SELECT key FROM portplan.entries WHERE left(key, length($1)) = $1 ORDER BY key COLLATE "C"`

	// CREATE SCHEMA IF NOT EXISTS needs a right on the database even when it does nothing.
	createTable = `DO $$ BEGIN
		IF to_regnamespace('portplan') IS NULL THEN CREATE SCHEMA portplan; END IF;
		CREATE TABLE IF NOT EXISTS portplan.entries (key text PRIMARY KEY, version text NOT NULL, value bytea);
	END $$`
)

// placeSQL holds the expressions for a place's cluster, timeline and database.
type placeSQL [3]string

var fullPlace = placeSQL{clusterSQL, timelineSQL, databaseSQL}

// fill replaces {place} and {cluster} in a statement.
func (p placeSQL) fill(statement string) string {
	place := `concat_ws('/', ` + strings.Join(p[:], ", ") + `, ` + tableSQL + `)`
	return strings.NewReplacer("{place}", place, "{cluster}", p[0]).Replace(statement)
}

// queryWithPlace is query for a statement that mentions {place} or {cluster}.
func (s *Store) queryWithPlace(ctx context.Context, statement string, args ...[]byte) ([]row, error) {
	tried := s.place.Load()
	rows, err := s.query(ctx, tried.fill(statement), args...)
	if !hasCode(err, withheld...) {
		return rows, err
	}
	allowed, probeErr := s.findAllowedPlace(ctx)
	if probeErr != nil {
		return nil, probeErr
	}
	if *allowed == *tried {
		return nil, err
	}
	s.place.Store(allowed)
	return s.query(ctx, allowed.fill(statement), args...)
}

// findAllowedPlace leaves out what the server will not tell this role. Amazon
// Aurora, for one, has no WAL files to name.
func (s *Store) findAllowedPlace(ctx context.Context) (*placeSQL, error) {
	numbers := fullPlace
	for n, number := range numbers {
		_, err := s.query(ctx, "SELECT ("+number+")::text")
		if hasCode(err, withheld...) {
			tflog.Warn(ctx, "PostgreSQL withholds some evidence of failovers and restores", map[string]any{"error": err.Error()})
			numbers[n] = "0"
		} else if err != nil {
			return nil, err
		}
	}
	return &numbers, nil
}
