package ledger

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/claims"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Options says who is running, and how.
type Options struct {
	// Workspace is recorded with each change. It proves nothing.
	Workspace string
	Repair    Repair
	// ReadOnly keeps the run from writing, even to close a pool.
	ReadOnly bool
	// DefaultFile is the absolute path of the ledger that a run has if it names no store.
	DefaultFile string
	// Program is a path that runs the portplan command, for advice. It may be empty.
	Program string
	// Describe returns the contents of a resource, given its attributes.
	Describe record.Describe
	Now      func() time.Time
}

// Run is one plan, one apply or one command. It loads each pool once, and is
// safe for concurrent use.
type Run struct {
	Options
	caller txn.Caller

	// The pools of a run share these.
	failure  txn.Failure
	doubts   recovery.Run
	progress *claims.Run
	// warned has the summaries of the warnings that a run gives once.
	warned sync.Map

	mutex sync.Mutex
	pools map[string]*pool
}

// pool is one pool's rooms. Only a rule that its session runs may use the others.
type pool struct {
	session *txn.Session
	txn     *txn.Txn
	guard   *recovery.Guard
	claims  *claims.Rules
}

// NewRun starts a run. It sends the store no request.
func NewRun(s store.Store, options Options) *Run {
	return &Run{
		Options:  options,
		caller:   txn.Caller{Workspace: options.Workspace, Store: s, DefaultFile: options.DefaultFile, Program: options.Program},
		progress: claims.NewRun(options.Repair),
		pools:    map[string]*pool{},
	}
}

func (r *Run) open(name string) *pool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.pools[name] == nil {
		t := txn.New(record.NewPool(name, r.Now, r.Describe), r.caller, r.ReadOnly)
		guard := recovery.NewGuard(t, r.Repair, &r.doubts)
		r.pools[name] = &pool{txn.NewSession(t, &r.failure, guard.OnLoad), t, guard, claims.New(t, guard, r.progress)}
	}
	return r.pools[name]
}

// transact runs a rule on a pool, and returns once its writes are committed.
// A rule's writes stand even if it reports errors.
func transact[T any](ctx context.Context, r *Run, name string, access txn.Access, rule func(*pool) (T, problem.List)) (T, problem.List) {
	var result, none T
	var problems problem.List
	var refusal string
	p := r.open(name)
	err := p.session.Do(ctx, access, func() (refused bool) {
		if access == txn.MustWrite && p.txn.ReadOnly() {
			result, problems = none, nil
			p.txn.RefuseReadOnly(&problems)
			return true
		}
		result, problems = rule(p)
		refusal = p.guard.Refusal()
		return problems.Failed()
	})
	if err != nil {
		return none, storeFailure(err)
	}
	r.doubts.NoteRefusal(refusal)
	return result, r.withoutRepeats(problems)
}

// change is transact for a rule with no result.
func change(ctx context.Context, r *Run, name string, access txn.Access, rule func(*pool) problem.List) problem.List {
	_, problems := transact(ctx, r, name, access, func(p *pool) (struct{}, problem.List) { return struct{}{}, rule(p) })
	return problems
}

const notHeld = "Ports are not held"

// withoutRepeats drops the warnings that are about the whole run, once it has given them.
func (r *Run) withoutRepeats(problems problem.List) problem.List {
	return slices.DeleteFunc(problems, func(p problem.Problem) bool {
		if !slices.Contains([]string{notHeld, claims.OtherWorkspace, claims.TakenBack}, p.Summary) {
			return false
		}
		_, given := r.warned.LoadOrStore(p.Summary, nil)
		return given
	})
}

func storeFailure(err error) problem.List {
	var problems problem.List
	problems.Errorf(nil, "Cannot use the ledger", "Failed while %v.", err)
	return problems
}
