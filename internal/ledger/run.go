package ledger

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Run is one plan, or one apply, of one workspace. It loads each pool once,
// and is safe for concurrent use.
type Run struct {
	store  store.Store
	repair Repair
	now    func() time.Time

	mutex    sync.Mutex
	sessions map[string]*session

	// failure is the store's first error. It ends the run, so that a thousand
	// resources do not each wait for a store that is down.
	failure atomic.Pointer[error]
	// lost and poolUnknown let a pool that is behind and a resource whose pool
	// is unknown find each other, whichever comes first.
	lost        atomic.Pointer[string]
	poolUnknown atomic.Bool
}

// NewRun starts a run. It sends the store no request.
func NewRun(s store.Store, repair Repair, now func() time.Time) *Run {
	return &Run{store: s, repair: repair, now: now, sessions: map[string]*session{}}
}

func (r *Run) session(pool string) *session {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.sessions[pool] == nil {
		r.sessions[pool] = newSession(journal.Open(r.store, pool), &txn{book: newBook(pool, r.now), memory: newMemory(), run: r, changes: journal.Changes{}})
	}
	return r.sessions[pool]
}

// transact runs a rule on a pool, and returns once its writes are committed.
// A rule's writes stand even if it reports errors.
func transact[T any](ctx context.Context, r *Run, pool string, rule func(*txn) (T, problem.List)) (result T, problems problem.List) {
	err := r.session(pool).do(ctx, func(t *txn) (refused bool) {
		result, problems = rule(t)
		return problems.Failed()
	})
	if err != nil {
		var none T
		result, problems = none, nil
		problems.Errorf(nil, "Cannot use the ledger", "Failed while %v.", err)
	}
	return result, problems
}
