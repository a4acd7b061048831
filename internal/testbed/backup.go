package testbed

import (
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Backup is one ledger as it once was.
type Backup struct{ restore func(testing.TB) }

// BackUp copies a ledger as its store's operator would: a copy of the file,
// pg_dump, consul kv export, or a download of each object.
func (s *Store) BackUp(t testing.TB, ledger []string) Backup {
	t.Helper()
	return Backup{s.backUp(t, ledger)}
}

// Restore puts the ledger back in the same place, and drops all that came later.
// It may be called more than once, and while runs are using the ledger.
func (b Backup) Restore(t testing.TB) {
	t.Helper()
	b.restore(t)
}

func copyLedgerFile(t testing.TB, ledger []string) func(testing.TB) {
	file := locationOf(ledger)
	content, err := os.ReadFile(file)
	must(t, err)
	return func(t testing.TB) {
		must(t, os.WriteFile(file+".restored", content, 0o600))
		must(t, os.Rename(file+".restored", file))
	}
}

// bucket is an administrator's access to a store of objects.
type bucket struct {
	list   func(t testing.TB, prefix string) []string
	get    func(t testing.TB, key string) ([]byte, error)
	put    func(t testing.TB, key string, content []byte)
	remove func(t testing.TB, key string) error
}

// download copies a ledger's objects, and returns a function that uploads them again.
func (b bucket) download(t testing.TB, ledger []string) func(testing.TB) {
	prefix := pathOf(t, ledger) + "/"
	saved := map[string][]byte{}
	for _, key := range b.list(t, prefix) {
		content, err := b.get(t, key)
		b.mustUnlessGone(t, key, err)
		if err == nil {
			saved[key] = content
		}
	}
	return func(t testing.TB) {
		for key, content := range saved {
			b.put(t, key, content)
		}
		for _, key := range b.list(t, prefix) {
			if _, kept := saved[key]; !kept {
				b.mustUnlessGone(t, key, b.remove(t, key))
			}
		}
	}
}

// mustUnlessGone allows for a run that is still deleting, in the background, what its last commit replaced.
func (b bucket) mustUnlessGone(t testing.TB, key string, err error) {
	t.Helper()
	if err != nil && slices.Contains(b.list(t, key), key) {
		t.Fatal(err)
	}
}

func readAll(t testing.TB, body io.ReadCloser) []byte {
	t.Helper()
	content, err := io.ReadAll(body)
	must(t, errors.Join(err, body.Close()))
	return content
}

// locationOf returns the value of PORTPLAN_STORE that a process would get from env.
func locationOf(env []string) (location string) {
	for _, pair := range env {
		if value, found := strings.CutPrefix(pair, "PORTPLAN_STORE="); found {
			location = value
		}
	}
	return location
}

// pathOf returns what follows the host in a ledger's URL, without the slash.
func pathOf(t testing.TB, ledger []string) string {
	t.Helper()
	location, err := url.Parse(locationOf(ledger))
	must(t, err)
	return strings.TrimPrefix(location.Path, "/")
}

// reroute returns env with one address in place of another.
func reroute(env []string, from, to string) []string {
	routed := make([]string, len(env))
	for n, pair := range env {
		routed[n] = strings.ReplaceAll(pair, from, to)
	}
	return routed
}

// mustRun returns the standard output of a command that has to succeed.
func mustRun(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, output, &stderr)
	}
	return output
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
