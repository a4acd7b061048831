package sqlite_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
)

func open(t *testing.T, path string) store.Store {
	t.Helper()
	return storetest.Open(t, []string{"PORTPLAN_STORE=" + path})
}

func newLedger(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "portplan.db")
	must(t, storetest.Write(t, open(t, path)))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// execute runs SQL as another program would, which keeps the file open.
func execute(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(statements)
	must(t, err)
	return db
}

func TestReadingCreatesNoFile(t *testing.T) {
	dir := t.TempDir()
	s := open(t, filepath.Join(dir, "portplan.db"))
	if err := errors.Join(s.Delete(t.Context(), "a"), storetest.Read(t, s)); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want no such key", err)
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("found %v", files)
	}
}

func TestPathsStayText(t *testing.T) {
	for _, name := range []string{"a b.db", "a?mode=memory", "a#b", "100%.db", "%41", "file:a", "é.db"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, storetest.Write(t, open(t, path)))
		if file, err := os.Stat(path); err != nil || file.Size() == 0 {
			t.Errorf("%q was not written: %v", name, err)
		}
	}
}

func TestTheFileAloneIsTheLedger(t *testing.T) {
	content, err := os.ReadFile(newLedger(t))
	must(t, err)
	readOnlyCopy := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(readOnlyCopy, content, 0o400))
	s := open(t, readOnlyCopy)
	must(t, storetest.Read(t, s))
	if os.Geteuid() != 0 { // Nothing is read-only to root.
		storetest.ExpectReadOnly(t, s.Delete(t.Context(), "pool/head"), "write access")
	}
}

func TestAFileThatIsDeletedIsGone(t *testing.T) {
	path := newLedger(t)
	s := open(t, path)
	_, version, err := s.Get(t.Context(), "pool/head")
	must(t, errors.Join(err, os.Remove(path)))
	if _, err := s.Put(t.Context(), "pool/head", []byte("late"), version); !errors.Is(err, store.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
	if err := storetest.Read(t, s); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want no such key", err)
	}
}

// The two ledgers have had as many commits, so SQLite's own cache would not notice.
func TestAFileThatIsReplacedIsReadAnew(t *testing.T) {
	for name, replace := range map[string]func(from, to string) error{
		"renamed": os.Rename,
		"copied": func(from, to string) error {
			content, err := os.ReadFile(from)
			return errors.Join(err, os.WriteFile(to, content, 0o600), os.Chtimes(to, time.Time{}, time.Unix(1, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, other := newLedger(t), newLedger(t)
			s := open(t, path)
			_, before, err := s.Get(t.Context(), "pool/head")
			must(t, errors.Join(err, replace(other, path)))
			_, after, err := s.Get(t.Context(), "pool/head")
			must(t, err)
			if after == before {
				t.Error("the store still reads the old file")
			}
		})
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	text := func(content string) func(string) {
		return func(path string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }
	}
	database := func(statements string) func(string) {
		return func(path string) { must(t, execute(t, path, statements).Close()) }
	}
	const foreign = "not a portplan ledger"
	for name, test := range map[string]struct {
		create func(path string)
		want   string
	}{
		"a state file":       {text(`{"version": 4, "resources": []}`), foreign},
		"one byte":           {text("\n"), foreign},
		"a database":         {database(`CREATE TABLE entries (key, version, value)`), foreign},
		"a database in WAL":  {database(`PRAGMA journal_mode = WAL; CREATE TABLE other (a)`), foreign},
		"another program's":  {database(`PRAGMA application_id = 7`), foreign},
		"a newer portplan's": {database(`PRAGMA application_id = 0x706f7274; PRAGMA user_version = 2`), "upgrade the portplan provider"},
	} {
		path := filepath.Join(t.TempDir(), "portplan.db")
		test.create(path)
		before, err := os.ReadFile(path)
		must(t, err)

		s := open(t, path)
		for _, err := range []error{storetest.Read(t, s), storetest.Write(t, s), s.Delete(t.Context(), "a")} {
			storetest.ExpectRefusal(t, err, test.want)
		}
		must(t, s.Close())
		after, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !bytes.Equal(before, after) {
			t.Errorf("%s was touched, leaving %v", name, files)
		}
	}
}

func TestBadPaths(t *testing.T) {
	for path, want := range map[string]string{
		t.TempDir(): "that is a folder",
		filepath.Join(t.TempDir(), "missing", "portplan.db"): "does not exist; create it",
		filepath.Join(newLedger(t), "portplan.db"):           "correct the store's path",
	} {
		storetest.ExpectRefusal(t, storetest.Read(t, open(t, path)), want)
		storetest.ExpectRefusal(t, storetest.Write(t, open(t, path)), want)
	}
}

func TestALockedFileIsWaitedForUntilCancelled(t *testing.T) {
	path := newLedger(t)
	other := execute(t, path, `BEGIN EXCLUSIVE`)
	s := open(t, path)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err := s.Get(ctx, "a")
	storetest.ExpectFailure(t, err)

	must(t, other.Close())
	must(t, storetest.Read(t, s))
}

// TestProcessesCreateOneFile runs itself ten times over, since locks between
// processes work differently from those within one.
func TestProcessesCreateOneFile(t *testing.T) {
	if path := os.Getenv("SHARED_LEDGER"); path != "" {
		_, err := open(t, path).Put(t.Context(), os.Getenv("OWN_KEY"), []byte("value"), "")
		must(t, err)
		return
	}

	path := filepath.Join(t.TempDir(), "portplan.db")
	keys := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}
	var processes sync.WaitGroup
	for _, key := range keys {
		process := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		process.Env = append(os.Environ(), "SHARED_LEDGER="+path, "OWN_KEY="+key)
		processes.Go(func() {
			if output, err := process.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
	processes.Wait()
	for _, key := range keys {
		_, _, err := open(t, path).Get(t.Context(), key)
		must(t, err)
	}
}
