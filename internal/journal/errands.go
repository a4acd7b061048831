package journal

import (
	"context"
	"errors"
	"sync"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// errands is the upkeep that a writer in a run of commits does while its head is
// on its way, so that each commit waits for one round trip. Any of it may fail:
// it is then done later, or before a commit.
type errands struct {
	// compacted is the head with its tail moved to blobs. Only the very next
	// commit may build on it, since any other writer's may sweep them away.
	compacted *head
	// nobodyWaits is set if no writer was found to have asked for a turn.
	nobodyWaits bool
}

// isOnARun reports whether this writer made the last commit to a distant store,
// and so will probably make the next.
func (j *Journal) isOnARun() bool {
	commit, wrote := j.seen.Writers[j.lastCommit]
	return j.distant && wrote && commit == j.seen.Commit
}

// startErrands starts what is due with a proposed head, and returns the function that awaits it.
func (j *Journal) startErrands(ctx context.Context, proposed head) (await func() errands) {
	var done errands
	var running sync.WaitGroup
	f := j.folder
	f.patience.outage = 0
	if proposed.outgrows(maxTailSize) {
		running.Go(func() {
			if compacted, err := f.compact(ctx, proposed); err == nil {
				done.compacted = &compacted
			}
		})
	}
	if j.streak+1 >= maxStreak {
		running.Go(func() {
			_, _, err := f.get(ctx, waitingName)
			done.nobodyWaits = errors.Is(err, store.ErrNotFound)
		})
	}
	return func() errands {
		running.Wait()
		return done
	}
}

// written returns the chunks of the compacted head, if there is one.
func (e errands) written() []string {
	if e.compacted == nil {
		return nil
	}
	return e.compacted.chunkNames()
}
