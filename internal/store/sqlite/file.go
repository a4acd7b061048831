package sqlite

import (
	"context"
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
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// The page size applies to a new file. Values are large, and each page takes four writes.
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=page_size(32768)",
	}
	return uri.String()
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
