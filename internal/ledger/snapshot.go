package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/view"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Pools returns the name of every pool that the store has records of.
func (r *Run) Pools(ctx context.Context) ([]string, problem.List) {
	names, err := journal.Pools(ctx, r.caller.Store)
	if err != nil {
		return nil, storeFailure(err)
	}
	return names, nil
}

// Snapshot returns a pool as it is now. One that was never written is empty.
func (r *Run) Snapshot(ctx context.Context, name string) (*Snapshot, problem.List) {
	return transact(ctx, r, name, txn.MustReload, func(p *pool) (*Snapshot, problem.List) {
		s, waiting := view.SnapshotOf(p.txn.Pool), p.guard.Waiting()
		s.Closure, s.Awaited, s.Unconfirmed = p.guard.Closure(), waiting.Workspaces, waiting.Unconfirmed
		return s, nil
	})
}

// Survey returns every pool of the store that can be read, for a warning that must
// never fail the run. Where listing is not permitted, it covers the pools that the run has used.
func (r *Run) Survey(ctx context.Context) []*Snapshot {
	names, problems := r.Pools(ctx)
	if problems.Failed() {
		r.mutex.Lock()
		names = slices.Sorted(maps.Keys(r.pools))
		r.mutex.Unlock()
	}
	options := r.Options
	options.ReadOnly = true
	var snapshots []*Snapshot
	for _, name := range names {
		// Each pool gets a run of its own, since a run ends at its first failure.
		if s, problems := NewRun(r.caller.Store, options).Snapshot(ctx, name); !problems.Failed() {
			snapshots = append(snapshots, s)
		}
	}
	return snapshots
}

// History returns a pool's events, oldest first.
func (r *Run) History(ctx context.Context, name string) ([]Event, problem.List) {
	entries, err := journal.Open(r.caller.Store, name).History(ctx)
	if err != nil {
		return nil, storeFailure(err)
	}
	events := make([]Event, len(entries))
	for i, entry := range entries {
		if err := json.Unmarshal(entry, &events[i]); err != nil {
			return nil, storeFailure(fmt.Errorf("reading the history of pool %q in %s: %w", name, r.caller.Store, err))
		}
	}
	return events, nil
}

// LastFreeing returns the latest event by which an owner gave a number up, on an address if one is given, or nil.
func LastFreeing(events []Event, rule allocator.UniquePer, number int, address string) *Event {
	return view.LastFreeing(events, rule, number, address)
}
