package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	applicationID = 0x706f7274 // "port"
	formatVersion = 1
)

// fileURI escapes an absolute path, so that no part of it is read as an option.
func fileURI(path string) string {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(5000)",
	}
	return uri.String()
}

// begin starts a request. Opening the file costs as much as a commit, so the last
// request's connection is kept, but only if nothing has touched the file since:
// it would go on reading the old ledger after the file was deleted or restored.
func (s *Store) begin() (end func()) {
	s.mutex.Lock()
	found, _ := os.Stat(s.path) // connect reports a failure.
	untouched := os.SameFile(found, s.left) && found.ModTime().Equal(s.left.ModTime()) && found.Mode() == s.left.Mode()
	if !untouched {
		s.db.SetMaxIdleConns(0) // This closes the connection.
		s.db.SetMaxIdleConns(1)
	}
	return func() {
		defer s.mutex.Unlock()
		s.left, _ = os.Stat(s.path)
		if !os.SameFile(found, s.left) {
			s.left = nil
		}
	}
}

// connect opens the file, and checks without changing it that it is a ledger.
// It returns store.ErrNotFound for a file that is missing or blank.
func (s *Store) connect(ctx context.Context) (*sql.Conn, error) {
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
	return conn, nil
}

// change runs a statement on a ledger, and returns the number of rows that it changed.
func (s *Store) change(ctx context.Context, statement string, args ...any) (int64, error) {
	conn, err := s.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	// A rollback journal keeps every commit in the one file, as WAL would not.
	// Reusing it spares each commit from creating and removing a file.
	if _, err := conn.ExecContext(ctx, `PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL`); err != nil {
		return 0, explainWrite(err)
	}
	result, err := conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, explainWrite(err)
	}
	return result.RowsAffected()
}

// checkPath looks before SQLite does, which would create a missing file.
func checkPath(path string) error {
	file, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("the folder %s does not exist; create it, or correct the store's path", filepath.Dir(path))
		}
		return store.ErrNotFound
	case err != nil:
		return fmt.Errorf("%w; correct the store's path, or the permissions of its folder", err)
	case file.IsDir():
		return fmt.Errorf("that is a folder; set the store to a file, such as %s", filepath.Join(path, "portplan.db"))
	case !file.Mode().IsRegular(), file.Size() == 1: // SQLite takes a file of one byte for an empty one.
		return errForeign
	}
	return nil
}

const formatQuery = `
	SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
	FROM pragma_application_id, pragma_user_version`

// checkFormat judges the answer to formatQuery.
func checkFormat(scan func(into ...any) error) error {
	var application, format, objects int
	err := scan(&application, &format, &objects)
	switch {
	case err != nil:
		return explain(err)
	case application == 0 && format == 0 && objects == 0:
		return store.ErrNotFound
	case application != applicationID:
		return errForeign
	case format > formatVersion:
		return fmt.Errorf("the file has format %d, and this release reads format %d; upgrade the portplan provider", format, formatVersion)
	}
	return nil
}

// create makes a blank file a ledger, unless another process gets there first.
func (s *Store) create(ctx context.Context) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return explainWrite(err)
	}
	defer tx.Rollback() //nolint:errcheck // It has nothing to undo after a commit.

	if err := checkFormat(tx.QueryRowContext(ctx, formatQuery).Scan); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf(`
		PRAGMA application_id = %d;
		PRAGMA user_version = %d;
		CREATE TABLE entries (key TEXT PRIMARY KEY, version TEXT NOT NULL, value BLOB)`,
		applicationID, formatVersion))
	if err != nil {
		return explainWrite(err)
	}
	return explainWrite(tx.Commit())
}
