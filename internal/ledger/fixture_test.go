package ledger_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
)

// fixture is a ledger file with one pool, and a clock that tests move.
type fixture struct {
	t     testing.TB
	store store.Store
	clock time.Time
}

func newFixture(t testing.TB, definition allocator.Definition) *fixture {
	t.Helper()
	file, err := sqlite.Open(filepath.Join(t.TempDir(), "ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	f := &fixture{t: t, store: file, clock: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	pool := ledger.Proposal{Pool: poolName, Kind: ledger.Pool, Name: maybe.Known(poolName), Definition: maybe.Known(&definition)}
	if _, problems := f.run().Apply(context.Background(), pool, ledger.Contents{Definition: &definition, Detail: []byte("{}")}); problems.Failed() {
		t.Fatal(problems)
	}
	return f
}

func (f *fixture) run() *ledger.Run {
	return ledger.NewRun(f.store, ledger.NoRepair, func() time.Time { return f.clock })
}
