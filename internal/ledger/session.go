package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
)

// interruptGrace lets a commit that is under way finish after Ctrl-C, so that
// its claim reaches state instead of leaking.
const interruptGrace = 2 * time.Second

// session runs one pool's rules one at a time. Calls that arrive while a
// commit is under way share the next one.
type session struct {
	mutex sync.Mutex
	queue []*call

	// turn is held by the caller that serves the queue, and guards the rest.
	turn    chan struct{}
	journal *journal.Journal
	txn     *txn
	loaded  bool
}

type call struct {
	rule func(*txn) (refused bool)
	done chan error
}

func newSession(j *journal.Journal, t *txn) *session {
	return &session{journal: j, txn: t, turn: make(chan struct{}, 1)}
}

func (s *session) do(ctx context.Context, rule func(*txn) bool) error {
	c := &call{rule: rule, done: make(chan error, 1)}
	s.mutex.Lock()
	s.queue = append(s.queue, c)
	s.mutex.Unlock()

	select {
	case err := <-c.done:
		return err
	case s.turn <- struct{}{}:
		s.serve(ctx)
		<-s.turn
		return <-c.done
	}
}

func (s *session) serve(ctx context.Context) {
	s.mutex.Lock()
	batch := s.queue
	s.queue = nil
	s.mutex.Unlock()

	if len(batch) == 0 {
		return
	}
	err := s.commit(ctx, batch)
	if err != nil {
		s.txn.run.failure.CompareAndSwap(nil, &err)
	}
	for _, c := range batch {
		c.done <- err
	}
}

func (s *session) commit(ctx context.Context, batch []*call) error {
	if failure := s.txn.run.failure.Load(); failure != nil {
		return *failure
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("waiting for pool %q: %w", s.txn.name, err)
	}
	ctx, stop := withGrace(ctx)
	defer stop()

	// Another run may have freed what this one lacks, so a refusal counts only
	// if it was made on a fresh load.
	if !s.loaded || s.attempt(batch) {
		news, err := s.journal.Sync(ctx)
		if err != nil {
			return err
		}
		if err := s.txn.load(news); err != nil {
			return err
		}
		s.loaded = true
		s.attempt(batch)
	}

	var damage error
	err := s.journal.Update(ctx, func(news journal.Changes) journal.Changes {
		if news != nil {
			if damage = s.txn.load(news); damage != nil {
				return nil
			}
			s.attempt(batch)
		}
		return s.txn.changes
	})
	s.txn.settle()
	return errors.Join(err, damage)
}

// attempt runs the batch's rules, and reports whether any of them refused.
func (s *session) attempt(batch []*call) (refused bool) {
	for _, c := range batch {
		refused = c.rule(s.txn) || refused
	}
	s.txn.tidy()
	return refused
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
