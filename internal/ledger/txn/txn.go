package txn

import (
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Caller is who is running, and on what.
type Caller struct {
	// Workspace is recorded with each change. It proves nothing.
	Workspace string
	Store     store.Store
	// DefaultFile is the path of the ledger that a run has if it names no store.
	DefaultFile string
	// Program is a path that runs the portplan command, for advice. It may be empty.
	Program string
}

// Place returns where the caller's ledger is.
func (c Caller) Place() record.Place { return record.PlaceOf(c.Store.String(), c.DefaultFile) }

// Private decodes a resource's private state.
func (c Caller) Private(stored []byte) record.Private {
	return record.DecodePrivate(stored, c.DefaultFile)
}

// Txn is a pool as one run sees it, and the changes not yet committed.
type Txn struct {
	*record.Pool
	Caller

	batch journal.Batch
	undo  []func()
	// refusal is the store's, once the run turns out to be read-only.
	refusal error
	server  store.Server
	// These keep things to once a run.
	checkpointed, tidied bool
}

// New returns a Txn with no changes. A read-only one never tries to write.
func New(pool *record.Pool, caller Caller, readOnly bool) *Txn {
	t := &Txn{Pool: pool, Caller: caller}
	if readOnly {
		t.refusal = store.ErrReadOnly
	}
	t.markCommitted()
	return t
}

// ReadOnly reports whether writes are known to be refused.
func (t *Txn) ReadOnly() bool { return t.refusal != nil }

// RefuseReadOnly explains that a read-only run cannot do what was asked.
func (t *Txn) RefuseReadOnly(problems *problem.List) {
	problems.Errorf(nil, "Cannot write to the ledger",
		"Nothing was recorded. Read-only credentials are enough for a plan, but an apply or a repair needs ones that may write. Failed while %v.", t.refusal)
}

// Server describes the database server that answered the last load.
func (t *Txn) Server() store.Server { return t.server }

// Put writes a record as JSON.
func (t *Txn) Put(key string, value any) { t.write(key, record.Encode(value)) }

// Delete removes a record.
func (t *Txn) Delete(key string) { t.write(key, nil) }

// PutHolds replaces an owner's holds.
func (t *Txn) PutHolds(owner record.Owner, holds []record.Hold) {
	if len(holds) == 0 {
		t.Delete(record.HoldsKey(owner))
		return
	}
	t.Put(record.HoldsKey(owner), holds)
}

// write ignores a value that is there already.
func (t *Txn) write(key string, value []byte) {
	old := t.Raw(key)
	if t.ReadOnly() || slices.Equal(old, value) {
		return
	}
	t.batch.Changes[key] = value
	// Rules write only what they have checked, so both values decode.
	_ = t.Set(key, value)
	t.OnUndo(func() { _ = t.Set(key, old) })
}

// Log adds an event to the commit.
func (t *Txn) Log(event record.Event) {
	if t.ReadOnly() {
		return
	}
	event.At = t.Now().UTC().Truncate(time.Second)
	event.Workspace = t.Workspace
	if event.FormerWorkspace == event.Workspace {
		event.FormerWorkspace = ""
	}
	t.batch.History = append(t.batch.History, record.Encode(event))
}

func (t *Txn) hasChanges() bool { return len(t.batch.Changes) > 0 }

func (t *Txn) rollBack() {
	for _, undo := range slices.Backward(t.undo) {
		undo()
	}
	t.markCommitted()
}

func (t *Txn) markCommitted() {
	t.batch = journal.Batch{Changes: journal.Changes{}}
	t.undo = nil
}
