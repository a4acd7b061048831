package journal

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// maxTailSize weighs the bytes in each commit against how often one writes a segment.
	maxTailSize = 32 << 10
	// Each segment is over segmentRatio times the size of the next, so there are few.
	segmentRatio = 4
)

// proposal is a head that one commit offers in place of the one last seen.
type proposal struct {
	id   string
	head head
	// repeated is set when the head was sent more than once.
	repeated bool
}

// propose tries to swap the head. After store.ErrConflict, call settle.
func (j *Journal) propose(ctx context.Context, changes Changes) (proposal, error) {
	p, err := j.draft(ctx, changes)
	if err != nil {
		return p, err
	}
	value, err := p.head.encode()
	if err != nil {
		return p, err
	}
	if p.head.version, p.repeated, err = j.folder.put(ctx, headName, value, j.seen.version); err != nil {
		return p, err
	}
	j.accept(ctx, p)
	return p, nil
}

// draft builds the next head, and stores the segment that it needs, if any.
func (j *Journal) draft(ctx context.Context, changes Changes) (proposal, error) {
	id, commit := newCommitID(), j.seen.Commit+1
	next := head{Commit: commit, Segments: j.seen.Segments, Receipts: j.seen.Receipts.with(id, commit, j.lastCommit)}
	next.tail = pruned(overlay(j.seen.tail, changes), next.Segments)
	if next.tail.size() > maxTailSize {
		kept, records := absorb(next.Segments, next.tail)
		written, err := j.folder.writeSegment(ctx, id, records)
		if err != nil {
			return proposal{}, err
		}
		next.Segments, next.tail = slices.Concat(kept, []segment{written}), nil
	}
	return proposal{id: id, head: next}, nil
}

// absorb merges into a layer the newest segments that are not much larger.
func absorb(segments []segment, layer Changes) (kept []segment, merged Changes) {
	size, layers := layer.size(), []Changes{layer}
	for _, s := range slices.Backward(segments) {
		if s.Size > segmentRatio*size {
			break
		}
		size += s.Size
		layers = slices.Insert(layers, 0, s.records)
	}
	kept = segments[:len(segments)+1-len(layers)]
	return kept, pruned(overlay(layers...), kept)
}

// pruned drops from a layer the deletions that hide nothing below it.
func pruned(layer Changes, below []segment) Changes {
	maps.DeleteFunc(layer, func(key string, value []byte) bool { return value == nil && lookUp(below, key) == nil })
	return layer
}

// accept moves to a proposal that has landed.
func (j *Journal) accept(ctx context.Context, p proposal) {
	j.folder.discard(ctx, j.seen.segmentsNotIn(p.head))
	j.seen, j.lastCommit = p.head, p.id
	j.streak++
}

// settle finds out whether a refused proposal lost to another writer, which
// is store.ErrConflict, or to a copy of itself. It looks even when this
// process sent only one copy, since a gateway may have sent another.
func (j *Journal) settle(ctx context.Context, p proposal) (latest head, err error) {
	if latest, err = j.readHead(ctx); err != nil {
		return head{}, err
	}
	if _, landed := latest.Receipts[p.id]; landed {
		// The version in the lost reply is needed only while it is still the
		// latest. Otherwise the one before it is as good: both are refused.
		p.head.version = j.seen.version
		if latest.Commit == p.head.Commit {
			p.head.version = latest.version
		}
		j.accept(ctx, p)
		return latest, nil
	}
	if p.repeated && latest.Receipts.mayHaveDropped(p.head.Commit) {
		return head{}, fmt.Errorf("%w: a reply was lost, and too many runs have written since to tell whether the write landed; run again",
			store.ErrUnavailable)
	}
	unused := head{Segments: p.head.segmentsNotIn(j.seen)}
	j.folder.discard(ctx, unused.segmentsNotIn(latest))
	return latest, store.ErrConflict
}
