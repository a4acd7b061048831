package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// interruptGrace lets a commit that is under way finish after Ctrl-C, so
// that its claim reaches state instead of leaking.
const interruptGrace = 2 * time.Second

func (s *Session) commit(ctx context.Context, calls []*call, prepared bool) error {
	if failure := s.failure.first.Load(); failure != nil {
		return *failure
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("waiting for pool %q: %w", s.txn.Name, err)
	}
	ctx, stop := withGrace(ctx)
	defer stop()

	if !prepared {
		if err := s.reload(ctx, calls); err != nil {
			return err
		}
	}
	err := s.write(ctx, calls)
	if errors.Is(err, store.ErrReadOnly) {
		tflog.Info(ctx, "The ledger is read-only for this run", map[string]any{"pool": s.txn.Name})
		s.txn.rollBack()
		s.txn.refusal = err
		err = s.reload(ctx, calls)
	}
	s.txn.markCommitted()
	return err
}

// reload runs the calls' rules on the pool as it is now.
func (s *Session) reload(ctx context.Context, calls []*call) error {
	news, err := s.journal.Sync(ctx)
	if err != nil {
		return err
	}
	return s.runOn(news, calls)
}

// write commits the prepared changes, and runs the rules again whenever another run gets in first.
func (s *Session) write(ctx context.Context, calls []*call) error {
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
func (s *Session) runOn(news journal.Changes, calls []*call) error {
	t := s.txn
	t.rollBack()
	before := t.Identity()
	if err := t.Load(news); err != nil {
		return fmt.Errorf("reading pool %q in %s: %w. If a later release wrote it, upgrade the provider; if it is damaged, %s",
			t.Name, t.Store, err, store.RebuildAdvice)
	}
	t.server = store.Server{Cluster: s.journal.Cluster(), Standby: s.journal.Standby()}
	s.loaded = true
	s.onLoad(before, s.journal.Restored())
	for _, c := range calls {
		c.rule()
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
