package postgres

import (
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// place says where a ledger lives. None of its numbers changes in a restart or
// a VACUUM FULL. One that the server will not tell is 0.
//
// Each row's version column is "RANDOM@PLACE", with the place where the row
// was written. A store.Version adds " PLACE", where it was then read. A write
// compares both, so it fails if the ledger has moved since the read.
type place struct {
	cluster                   int64
	timeline, database, table uint32
}

// These give the numbers of a place, and by default need no privilege.
const (
	clusterSQL = `(SELECT system_identifier FROM pg_control_system())`
	// A primary's control file shows a new timeline only after a checkpoint, so
	// this asks for the name of the WAL file, which a standby cannot do.
	timelineSQL = `CASE WHEN pg_is_in_recovery()
		THEN (SELECT greatest(min_recovery_end_timeline, timeline_id) FROM pg_control_recovery(), pg_control_checkpoint())
		ELSE ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int END`
	databaseSQL = `(SELECT oid FROM pg_database WHERE datname = current_database())`
	tableSQL    = `'portplan.entries'::regclass::oid`
)

func parsePlace(text string) (p place, ok bool) {
	_, err := fmt.Sscanf(text, "%d/%d/%d/%d", &p.cluster, &p.timeline, &p.database, &p.table)
	return p, err == nil
}

// Restored implements store.Store.
func (s *Store) Restored(version store.Version) store.Loss {
	_, places, _ := strings.Cut(string(version), "@")
	first, second, _ := strings.Cut(places, " ")
	written, recorded := parsePlace(first) // Release 0.1.0 recorded none.
	present, known := parsePlace(second)
	switch {
	case !recorded || !known:
		return store.Loss{}
	case differ(written.cluster, present.cluster):
		return store.Loss{Evidence: "the ledger was written in another PostgreSQL cluster, as it is after a dump and restore or pg_upgrade"}
	case differ(written.database, present.database), differ(written.table, present.table):
		return store.Loss{Evidence: "PostgreSQL's table portplan.entries has been made anew, as it is in a dump and restore"}
	case written.timeline != 0 && written.timeline < present.timeline: // A standby may report an earlier one for a while.
		evidence := fmt.Sprintf("PostgreSQL has moved from timeline %d to %d, as it does in a failover or a point-in-time recovery",
			written.timeline, present.timeline)
		return store.Loss{Evidence: evidence, Failover: true}
	}
	return store.Loss{}
}

// Failover implements store.Clustered.
func (s *Store) Failover() store.Failover { return s.failover }

// Server implements store.Clustered.
func (s *Store) Server() store.Server { return *s.server.Load() }

func differ[Number int64 | uint32](a, b Number) bool { return a != 0 && b != 0 && a != b }
