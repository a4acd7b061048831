package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Update commits what prepare returns, and is done when that is empty. It
// first calls prepare(nil). Each time another writer gets in first, it calls
// prepare again with what has changed, which is then never nil. After an error
// the changes may have landed, or may yet land; a later Sync returns them as news.
func (j *Journal) Update(ctx context.Context, prepare func(news Changes) Changes) error {
	return j.failed("writing", j.update(ctx, prepare))
}

func (j *Journal) update(ctx context.Context, prepare func(news Changes) Changes) error {
	deadline := time.Now().Add(j.folder.patience.contention)
	turn := turn{folder: j.folder}
	defer turn.end(ctx)
	var news Changes
	for losses := 1; ; losses++ {
		changes := prepare(news)
		if len(changes) == 0 {
			return nil
		}
		if j.streak >= maxStreak {
			j.streak = 0
			if err := turn.giveWay(ctx); err != nil {
				return err
			}
		}
		began := time.Now()
		p, err := j.propose(ctx, changes)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		if err := turn.await(ctx, losses, time.Since(began)); err != nil {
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
