package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// interruptGrace lets a commit that is under way finish after Ctrl-C, so
	// that its claim reaches state instead of leaking.
	interruptGrace = 2 * time.Second
	// A write waits for others to join it for a few times as long as a commit takes.
	lingerFactor, longestLinger = 4, 100 * time.Millisecond
)

// access says what a rule needs of the store.
type access int

const (
	// mayWrite rules run on the pool as it was last loaded, and do without their
	// writes if the store refuses them.
	mayWrite access = iota
	// mustWrite rules fail if the store refuses their writes.
	mustWrite
	// mustReload rules are as mayWrite, but see every commit made before the call.
	mustReload
)

// session runs one pool's rules one at a time, and lets concurrent calls share
// a commit. No call is answered from changes that are not yet committed.
type session struct {
	mutex   sync.Mutex
	queue   []*call
	serving bool
	arrived chan struct{}

	// The rest belongs to the goroutine that is serving.
	journal *journal.Journal
	txn     *txn
	loaded  bool
	// concurrency is how many calls were in progress at the last commit, and
	// latency is how long it took.
	concurrency int
	latency     time.Duration
}

type call struct {
	ctx    context.Context
	access access
	rule   func(*txn) (refused bool)
	done   chan error
}

func newSession(j *journal.Journal, t *txn) *session {
	return &session{journal: j, txn: t, arrived: make(chan struct{}, 1)}
}

func (s *session) do(ctx context.Context, access access, rule func(*txn) bool) error {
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

func (s *session) serve() {
	for s.stillServing() {
		calls, prepared := s.gather()
		if len(calls) == 0 {
			continue
		}
		err := s.commit(calls, prepared)
		if err != nil {
			s.txn.run.failure.CompareAndSwap(nil, &err)
		}
		for _, c := range calls {
			c.done <- err
		}
	}
}

// stillServing ends the serving goroutine's turn if no call is queued.
func (s *session) stillServing() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serving = len(s.queue) > 0
	return s.serving
}

func (s *session) take() []*call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls := s.queue
	s.queue = nil
	return calls
}

// gather runs the queued calls on the pool as it was last loaded. It answers those
// that need nothing from the store, and returns the others. prepared is false if
// they must run again on a fresh load: another run may have freed what one lacks.
// A run that makes one call at a time never waits here.
func (s *session) gather() (calls []*call, prepared bool) {
	prepared = s.loaded && s.txn.run.failure.Load() == nil
	timeout := time.After(min(lingerFactor*s.latency, longestLinger))
	for {
		for _, c := range s.take() {
			prepared = prepared && c.access != mustReload
			if prepared {
				refused := c.rule(s.txn)
				prepared = !refused && (c.access != mustWrite || s.txn.hasChanges())
			}
			if !prepared || s.txn.hasChanges() {
				calls = append(calls, c)
				continue
			}
			s.txn.keep()
			c.done <- nil
		}
		// Waiting for all of Terraform's calls would leave it idle during the
		// commit, so two thirds of them are enough.
		if len(calls) == 0 || 3*len(calls) >= 2*s.concurrency {
			return calls, prepared
		}
		select {
		case <-s.arrived:
		case <-timeout:
			return calls, prepared
		}
	}
}

func (s *session) commit(calls []*call, prepared bool) error {
	if failure := s.txn.run.failure.Load(); failure != nil {
		return *failure
	}
	if err := calls[0].ctx.Err(); err != nil {
		return fmt.Errorf("waiting for pool %q: %w", s.txn.name, err)
	}
	ctx, stop := withGrace(calls[0].ctx)
	defer stop()

	if !prepared {
		if err := s.reload(ctx, calls); err != nil {
			return err
		}
	}
	began := time.Now()
	err := s.write(ctx, calls)
	if errors.Is(err, store.ErrReadOnly) {
		tflog.Info(ctx, "The ledger is read-only for this run", map[string]any{"pool": s.txn.name})
		s.txn.rollBack()
		s.txn.writeRefused = err
		err = s.reload(ctx, calls)
	}
	s.txn.keep()

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.concurrency = len(calls) + len(s.queue)
	s.latency = time.Since(began)
	return err
}

// reload runs the calls' rules on the pool as it is now.
func (s *session) reload(ctx context.Context, calls []*call) error {
	news, err := s.journal.Sync(ctx)
	if err != nil {
		return err
	}
	return s.runOn(news, calls)
}

// write commits the prepared changes, and runs the rules again whenever another run gets in first.
func (s *session) write(ctx context.Context, calls []*call) error {
	var damage error
	err := s.journal.Update(ctx, func(news journal.Changes) journal.Batch {
		if news != nil {
			damage = s.runOn(news, calls)
		}
		s.txn.tidy()
		return s.txn.batch
	})
	return errors.Join(err, damage)
}

// runOn takes in what others have committed, and runs the calls' rules afresh.
func (s *session) runOn(news journal.Changes, calls []*call) error {
	loss := s.journal.Restored()
	if loss.Failover && store.FailoverOf(s.txn.run.store) == store.FailoverLossless {
		loss = store.Loss{}
	}
	if err := s.txn.load(news, loss.Evidence); err != nil {
		return err
	}
	s.loaded = true
	s.txn.recordLossInStore()
	for _, c := range calls {
		c.rule(s.txn)
	}
	return nil
}

// withGrace returns a context that ends interruptGrace after its parent.
func withGrace(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	unwatch := context.AfterFunc(parent, func() { time.AfterFunc(interruptGrace, cancel) })
	return ctx, func() {
		unwatch()
		cancel()
	}
}
