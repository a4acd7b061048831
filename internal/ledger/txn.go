package ledger

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
)

// txn is a pool as this run sees it, and the changes not yet committed.
type txn struct {
	*book
	memory
	run     *Run
	changes journal.Changes
	undo    []func()
}

// put writes a record as JSON.
func (t *txn) put(key string, value any) {
	record, err := json.Marshal(value)
	if err != nil {
		panic(err) // Records are plain data.
	}
	t.write(key, record)
}

// write replaces a record, or deletes it if record is nil.
func (t *txn) write(key string, record []byte) {
	old, existed := t.records[key]
	if record == nil && !existed {
		return
	}
	t.changes[key] = record
	// Both records have been through JSON already, so they decode.
	_ = t.set(key, record)
	t.undo = append(t.undo, func() { _ = t.set(key, old) })
}

// assign changes a field of the run's memory, undoably.
func assign[T any](t *txn, field *T, value T) {
	old := *field
	*field = value
	t.undo = append(t.undo, func() { *field = old })
}

// remember changes an entry of the run's memory, undoably.
func remember[K comparable, V any](t *txn, entries map[K]V, key K, value V) {
	old, existed := entries[key]
	entries[key] = value
	t.undo = append(t.undo, func() {
		if entries[key] = old; !existed {
			delete(entries, key)
		}
	})
}

func (t *txn) rollBack() {
	for _, undo := range slices.Backward(t.undo) {
		undo()
	}
	t.settle()
}

// settle makes the changes so far permanent.
func (t *txn) settle() {
	t.changes, t.undo = journal.Changes{}, nil
}

// load takes in records that others have committed.
func (t *txn) load(news journal.Changes) error {
	t.rollBack()
	for key, record := range news {
		if err := t.set(key, record); err != nil {
			return fmt.Errorf("reading pool %q in %s: record %q is damaged: %w", t.name, t.run.store, key, err)
		}
	}
	return nil
}

func (t *txn) putClaim(claim *Claim) { t.put(claimPrefix+claim.Token, claim) }

func (t *txn) record(claim *Claim) {
	t.putClaim(claim)
	t.write(detailPrefix+claim.Token, claim.Detail)
}

func (t *txn) erase(claim *Claim) {
	t.write(claimPrefix+claim.Token, nil)
	t.write(detailPrefix+claim.Token, nil)
}

func (t *txn) retire(claim *Claim, why ending) {
	t.erase(claim)
	t.put(retiredPrefix+claim.Token, retirement{Owner: claim.Owner, Ending: why, Order: t.order + 1})
}
