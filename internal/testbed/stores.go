package testbed

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// Secret is part of every password and token that a Store accepts or refuses,
// so that a test can look for them all at once.
const Secret = "5ec2e7c0ffee"

// Store is a running server on which tests make ledgers.
type Store struct {
	// Name is "sqlite", or the scheme of the store's addresses.
	Name string
	// Address is the server's host and port. SQLite has none.
	Address string
	// Reader and Stranger replace a ledger's credentials when added to its
	// environment: with ones that may only read, and with ones that are refused.
	Reader, Stranger []string
	// NoticesRestore is set if the store's own evidence shows that a Backup was
	// restored. Elsewhere only a workspace's state can tell.
	NoticesRestore bool

	newLedger func(t testing.TB) []string
	backUp    func(t testing.TB, ledger []string) (restore func(testing.TB))
}

// NewLedger returns the KEY=VALUE pairs for a new, empty ledger:
// PORTPLAN_STORE, and credentials with the least permissions that can write.
func (s *Store) NewLedger(t testing.TB) (env []string) {
	t.Helper()
	return s.newLedger(t)
}

// StoreNames lists the stores. All but the first are shared over a network.
var StoreNames = []string{"sqlite", "postgres", "consul", "s3", "azblob", "gs"}

// StartStore runs the named store's server until the test ends.
func StartStore(t testing.TB, name string) *Store {
	t.Helper()
	starters := map[string]func(testing.TB) *Store{
		"sqlite":   startSQLite,
		"postgres": func(t testing.TB) *Store { return StartPostgres(t).Store },
		"consul":   startConsulWithACLs,
		"s3":       startS3,
		"azblob":   startAzure,
		"gs":       func(t testing.TB) *Store { return StartGCS(t, 0).Store },
	}
	s := starters[name](t)
	s.Name = name
	return s
}

// EachStore runs a test on each store, in parallel.
func EachStore(t *testing.T, test func(t *testing.T, s *Store)) {
	t.Helper()
	for _, name := range StoreNames {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, StartStore(t, name))
		})
	}
}

func startSQLite(testing.TB) *Store {
	return &Store{backUp: copyLedgerFile, newLedger: func(t testing.TB) []string {
		return []string{"PORTPLAN_STORE=" + filepath.Join(t.TempDir(), "portplan.db")}
	}}
}

func newLedgerName() string { return "ledger_" + strings.ToLower(rand.Text()) }

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
