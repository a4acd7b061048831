package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// maxTailSize weighs the bytes in each commit against how often one writes a blob.
const maxTailSize = 32 << 10

// proposal is a head that one commit offers in place of the one last seen.
type proposal struct {
	id   string
	head head
	// listed holds the chunks that a sweep found before the head was sent.
	listed []string
	// repeated is set when the head was sent more than once.
	repeated bool
}

// propose tries to swap the head. After store.ErrConflict, call findOutcome.
func (j *Journal) propose(ctx context.Context, batch Batch) (proposal, error) {
	p, err := j.draft(ctx, batch)
	if err != nil {
		return p, err
	}
	value, err := p.head.encode()
	if err != nil {
		return p, err
	}
	if p.head.Commit%sweepInterval == 0 {
		p.listed = j.folder.listChunks(ctx)
	}
	p.head.version, p.repeated, err = j.folder.put(ctx, headName, value, j.seen.version)
	if p.repeated && errors.Is(err, store.ErrReadOnly) {
		// The first copy may have landed, which ErrReadOnly would deny. Reading tells.
		_, outcome := j.findOutcome(ctx, p)
		if !errors.Is(outcome, store.ErrConflict) {
			return p, outcome
		}
	}
	if err != nil {
		return p, err
	}
	j.accept(ctx, p)
	return p, nil
}

// draft builds the next head, and stores the blobs that it needs, if any.
func (j *Journal) draft(ctx context.Context, batch Batch) (proposal, error) {
	id, commit := newID(), j.seen.Commit+1
	next := head{
		Pool:     j.pool,
		Commit:   commit,
		Segments: j.seen.Segments,
		Pages:    j.seen.Pages,
		Writers:  j.seen.Writers.with(id, commit, j.lastCommit),
		tail:     pruned(overlay(j.seen.tail, batch.Changes), j.seen.Segments),
		recent:   slices.Concat(j.seen.recent, batch.History),
	}

	// History leaves the head along with the tail, so that it adds no wait of its own.
	moveTail := next.tail.size() > maxTailSize
	moveHistory := len(next.recent) > 0 && (moveTail || sizeOfEntries(next.recent) > maxTailSize)
	writes, ctx := errgroup.WithContext(ctx)
	if moveTail {
		writes.Go(func() (err error) {
			next.Segments, err = j.folder.addSegment(ctx, next.Segments, next.tail)
			next.tail = nil
			return err
		})
	}
	if moveHistory {
		writes.Go(func() (err error) {
			next.Pages, err = j.folder.addToPages(ctx, next.Pages, next.recent)
			next.recent = nil
			return err
		})
	}
	err := writes.Wait()
	return proposal{id: id, head: next}, err
}

// accept moves to a proposal that has landed.
func (j *Journal) accept(ctx context.Context, p proposal) {
	tflog.Debug(ctx, "Committed to the ledger", j.fields(p.head))
	j.folder.discard(ctx, slices.Concat(j.seen.chunkNames(), p.listed), p.head)
	j.seen, j.lastCommit = p.head, p.id
	j.streak++
}

// findOutcome finds out whether a refused proposal lost to another writer,
// which is store.ErrConflict, or to a copy of itself. It looks even when this
// process sent only one copy, since a gateway may have sent another.
func (j *Journal) findOutcome(ctx context.Context, p proposal) (head, error) {
	latest, err := j.readHead(ctx)
	if err != nil {
		return head{}, err
	}
	if _, landed := latest.Writers[p.id]; landed {
		// The next commit may build on this one only if nothing has happened
		// since, not even a restore. Otherwise the old version makes it conflict.
		p.head.version = j.seen.version
		if latest.Commit == p.head.Commit && latest.restored.Evidence == "" {
			p.head.version = latest.version
		}
		j.accept(ctx, p)
		return latest, nil
	}
	if p.repeated && latest.Writers.mayHaveDropped(p.head.Commit) {
		return head{}, fmt.Errorf("%w: a reply was lost, and too many runs have written since to tell whether the write landed; run again",
			store.ErrUnavailable)
	}
	// While the head is unchanged, a copy that is still on its way could land.
	if latest.version != j.seen.version || !p.repeated {
		j.folder.discard(ctx, p.head.chunkNames(), j.seen, latest)
	}
	return latest, store.ErrConflict
}
