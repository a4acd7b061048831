package sqlite

import (
	"context"
	"database/sql"
	"os"
	"time"
)

// longestIdle is short because Windows cannot delete or replace a file that is open.
const longestIdle = time.Second

// connection is a file that has been opened, and found to be a ledger.
type connection struct {
	*sql.Conn
	readyToWrite bool
}

// begin starts a request. Opening and checking the file costs as much as a commit, so
// the last request's connection is kept, but only if nothing has touched the file
// since: it would go on reading the old ledger after the file was deleted or restored.
func (s *Store) begin(ctx context.Context) (end func()) {
	s.mutex.Lock()
	found, _ := os.Stat(s.path) // connect reports a failure.
	untouched := os.SameFile(found, s.left) && found.ModTime().Equal(s.left.ModTime()) && found.Mode() == s.left.Mode()
	if !untouched {
		s.disconnect()
	}
	return func() {
		defer s.mutex.Unlock()
		s.left, _ = os.Stat(s.path)
		if !os.SameFile(found, s.left) || ctx.Err() != nil { // The driver does not reuse an interrupted connection.
			s.left = nil
		}
		s.idle.Reset(longestIdle)
	}
}

// connect opens the file, and checks without changing it that it is a ledger.
// It returns store.ErrNotFound for a file that is missing or blank.
func (s *Store) connect(ctx context.Context) (*connection, error) {
	if s.open != nil {
		return s.open, nil
	}
	if err := checkPath(s.path); err != nil {
		return nil, err
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, explain(err)
	}
	if err := checkFormat(conn.QueryRowContext(ctx, formatQuery).Scan); err != nil {
		conn.Close()
		return nil, err
	}
	s.open = &connection{Conn: conn}
	return s.open, nil
}

func (s *Store) disconnect() {
	if s.open != nil {
		s.open.Close()
		s.open = nil
	}
}

// rest closes the file until the next request.
func (s *Store) rest() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.disconnect()
}

// change runs a statement on a ledger, and returns the number of rows that it changed.
func (s *Store) change(ctx context.Context, statement string, args ...any) (int64, error) {
	conn, err := s.connect(ctx)
	if err != nil {
		return 0, err
	}
	if !conn.readyToWrite {
		// A rollback journal keeps every commit in the one file, as WAL would not.
		// Reusing it spares each commit from creating and removing a file.
		if _, err := conn.ExecContext(ctx, `PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL`); err != nil {
			return 0, explainWrite(err)
		}
		conn.readyToWrite = true
	}
	result, err := conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, explainWrite(err)
	}
	return result.RowsAffected()
}
