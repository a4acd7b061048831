package txn

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Access says what a rule needs of the store.
type Access int

const (
	// MayWrite rules run on the pool as it was last loaded, and do without their
	// writes if the store refuses them.
	MayWrite Access = iota
	// MustWrite rules expect to write. If they do not, they run again on a fresh load.
	MustWrite
	// MustReload rules are as MayWrite, but see every commit made before the call.
	MustReload
)

// Rule reports whether it refused. It then runs again on a fresh load, since
// another run may have freed what it lacks. Its writes stand either way.
type Rule func() (refused bool)

// Failure is the store's first error. Sessions share it, so that a thousand
// resources do not each wait for a store that is down.
type Failure struct{ first atomic.Pointer[error] }

// Session serves the calls on one pool. It is safe for concurrent use.
type Session struct {
	mutex   sync.Mutex
	queue   []*call
	serving bool
	arrived chan struct{}

	// The rest belongs to the goroutine that is serving.
	txn     *Txn
	journal *journal.Journal
	failure *Failure
	onLoad  func(before record.Identity, loss store.Loss)
	loaded  bool
	pace
}

type call struct {
	ctx    context.Context
	access Access
	rule   Rule
	done   chan error
}

// NewSession sends the store no request. onLoad runs before the rules after each
// load, with the identity that the run knew until then, and the store's evidence of a restore.
func NewSession(t *Txn, failure *Failure, onLoad func(before record.Identity, loss store.Loss)) *Session {
	return &Session{txn: t, journal: journal.Open(t.Store, t.Name), failure: failure, onLoad: onLoad, arrived: make(chan struct{}, 1)}
}

// Do runs a rule, and returns once its writes are committed.
func (s *Session) Do(ctx context.Context, access Access, rule Rule) error {
	c := &call{ctx: ctx, access: access, rule: rule, done: make(chan error, 1)}
	s.mutex.Lock()
	s.queue = append(s.queue, c)
	if !s.serving {
		s.serving = true
		go s.serve()
	}
	s.mutex.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	return <-c.done
}

func (s *Session) serve() {
	for s.stillServing() {
		if next := s.next(); !s.loaded && next.access == MayWrite {
			// Load before any rule runs, so that the calls which arrive meanwhile share the first commit.
			s.answer(next.ctx, nil, false)
		}
		if calls, prepared := s.gather(); len(calls) > 0 {
			s.answer(calls[0].ctx, calls, prepared)
		}
	}
}

// answer commits what some calls write, and then lets them return.
func (s *Session) answer(ctx context.Context, calls []*call, prepared bool) {
	began := time.Now()
	err := s.commit(ctx, calls, prepared)
	if err != nil {
		s.failure.first.CompareAndSwap(nil, &err)
	}
	s.pace = pace{concurrency: len(calls) + s.queued(), latency: time.Since(began)}
	for _, c := range calls {
		c.done <- err
	}
}

// stillServing ends the serving goroutine's turn if no call is queued.
func (s *Session) stillServing() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serving = len(s.queue) > 0
	return s.serving
}

// next returns the first call of a queue that has one.
func (s *Session) next() *call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.queue[0]
}

func (s *Session) queued() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.queue)
}

func (s *Session) take() []*call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls := s.queue
	s.queue = nil
	return calls
}
