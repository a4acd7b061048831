package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Update commits what prepare returns, and is done when that is empty. It
// first calls prepare(nil). Each time another writer gets in first, it calls
// prepare again with what has changed, which is then never nil. Errors are as
// for Commit.
func (j *Journal) Update(ctx context.Context, prepare func(news Changes) Changes) error {
	return j.failed("writing", j.update(ctx, prepare))
}

func (j *Journal) update(ctx context.Context, prepare func(news Changes) Changes) error {
	deadline := time.Now().Add(j.folder.patience.contention)
	var news Changes
	for losses := 0; ; losses++ {
		began := time.Now()
		changes := prepare(news)
		if len(changes) == 0 {
			return nil
		}
		p, err := j.propose(ctx, changes)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		if err := sleep(ctx, pauseAfter(losses, time.Since(began))); err != nil {
			return err
		}
		latest, err := j.settle(ctx, p)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w on every try for %s; run again when fewer runs are writing to the pool", err, j.folder.patience.contention)
		}
		if news, err = j.advance(ctx, latest); err != nil {
			return err
		}
	}
}

// pauseAfter spreads rivals out over a number of turns, each as long as the
// try just lost, which suits a local file and a distant bucket alike. The
// number soon stops growing, so that a long wait does not lengthen the odds.
func pauseAfter(losses int, turn time.Duration) time.Duration {
	const maxDoublings, maxPause = 5, time.Second
	return rand.N(min(max(turn, time.Millisecond)<<min(losses, maxDoublings), maxPause))
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
