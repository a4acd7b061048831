package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// proposal is a head that one commit offers in place of the one last seen.
type proposal struct {
	id   string
	head head
	// listed holds the chunks that a sweep found before the head was sent.
	listed []string
	// onARun is set if upkeep is not to delay the commit. The errands then do it.
	onARun  bool
	errands errands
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
	awaitErrands := func() errands { return errands{} }
	if p.onARun {
		awaitErrands = j.startErrands(ctx, p.head)
	}
	p.head.version, p.repeated, err = j.folder.put(ctx, headName, value, j.seen.version)
	p.errands = awaitErrands()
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
func (j *Journal) draft(ctx context.Context, batch Batch) (p proposal, err error) {
	base := j.seen
	if j.compacted != nil {
		base = *j.compacted
		j.compacted = nil // If this proposal loses, its blobs are deleted.
	}
	id, commit := newID(), j.seen.Commit+1
	p = proposal{id: id, onARun: j.isOnARun(), head: head{
		Pool:     j.pool,
		Commit:   commit,
		Segments: base.Segments,
		Pages:    base.Pages,
		Writers:  j.seen.Writers.with(id, commit, j.lastCommit),
		tail:     pruned(overlay(base.tail, batch.Changes), base.Segments),
		recent:   slices.Concat(base.recent, batch.History),
	}}

	limit := maxTailSize
	if p.onARun {
		limit *= 2 // The errands compact a head that is between the two.
	}
	if p.head.outgrows(limit) {
		p.head, err = j.folder.compact(ctx, p.head)
	}
	return p, err
}

// accept moves to a proposal that has landed.
func (j *Journal) accept(ctx context.Context, p proposal) {
	tflog.Debug(ctx, "Committed to the ledger", j.fields(p.head))
	garbage := unused(slices.Concat(j.seen.chunkNames(), j.spare, p.listed), p.head)
	if p.onARun && p.listed == nil { // A sweep collects what the background leaves, so it must finish.
		j.folder.discardInBackground(ctx, garbage)
	} else {
		j.folder.discard(ctx, garbage)
	}

	j.seen, j.lastCommit, j.compacted = p.head, p.id, p.errands.compacted
	j.spare = p.errands.written()
	j.streak++
	if p.errands.nobodyWaits {
		j.streak = 0
	}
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
		j.folder.discard(ctx, unused(slices.Concat(p.head.chunkNames(), p.errands.written()), j.seen, latest))
	}
	return latest, store.ErrConflict
}
