package acceptance_test

import (
	"maps"
	"regexp"
	"strconv"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// This file looks at a lab's ledger directly, which costs no run of a CLI.

func (l lab) snapshot(pool string) *ledger.Snapshot {
	l.Helper()
	run := ledger.NewRun(storetest.Open(l, l.ledger), ledger.Options{ReadOnly: true, Describe: topology.Contents, Now: time.Now})
	snapshot, problems := run.Snapshot(l.Context(), pool)
	if problems.Failed() {
		l.Fatalf("reading the ledger: %v", problems)
	}
	return snapshot
}

// expectOwners checks that a pool is open, and has these claims and no others.
func (l lab) expectOwners(pool string, want map[int]string) {
	l.Helper()
	snapshot := l.snapshot(pool)
	if snapshot.Closure != nil {
		l.Fatalf("pool %q %s", pool, snapshot.Closure)
	}
	got := map[int]string{}
	for _, claim := range snapshot.Claims {
		for number := range claim.Numbers().All() {
			got[number] += claim.Name // A second owner shows, even a namesake.
		}
	}
	if !maps.Equal(got, want) {
		l.Fatalf("pool %q has %v, want %v", pool, got, want)
	}
}

// expectClosedBy checks that the pool "nodes" is closed in the store, and so to every workspace.
func (l lab) expectClosedBy(workspace string) {
	l.Helper()
	if closure := l.snapshot("nodes").Closure; closure == nil || closure.By != workspace {
		l.Fatalf("the pool has the closure %v, want one by %q", closure, workspace)
	}
}

// rewriteRecords replaces each match in the records of the pool "nodes". There must be one.
func (l lab) rewriteRecords(pattern string, replace func(groups []string) string) {
	l.Helper()
	pool := journal.Open(storetest.Open(l, l.ledger), "nodes")
	records, err := pool.Sync(l.Context())
	if err != nil {
		l.Fatal(err)
	}
	matcher := regexp.MustCompile(pattern)
	changes := journal.Changes{}
	for key, record := range records {
		rewritten := matcher.ReplaceAllStringFunc(string(record), func(match string) string { return replace(matcher.FindStringSubmatch(match)) })
		if rewritten != string(record) {
			changes[key] = []byte(rewritten)
		}
	}
	if len(changes) == 0 {
		l.Fatalf("no record matches %s", pattern)
	}
	err = pool.Update(l.Context(), func(journal.Changes) journal.Batch { return journal.Batch{Changes: changes} })
	if err != nil {
		l.Fatal(err)
	}
}

// agePlans makes all that plans have written older, as if time had passed.
func (l lab) agePlans(by time.Duration) {
	l.Helper()
	l.rewriteRecords(`"at":(\d{10})\b`, func(groups []string) string {
		at, _ := strconv.ParseInt(groups[1], 10, 64)
		return `"at":` + strconv.FormatInt(at-int64(by.Seconds()), 10)
	})
}
