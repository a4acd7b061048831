package journal

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// maxTailSize weighs the bytes in each commit against how often one writes a blob.
const maxTailSize = 32 << 10

// outgrows reports whether a head's tail, or its recent history, is over a limit.
func (h head) outgrows(limit int) bool {
	return h.tail.size() > limit || sizeOfEntries(h.recent) > limit
}

// compact stores as blobs what has outgrown a head, and returns the head that refers to them.
func (f folder) compact(ctx context.Context, h head) (head, error) {
	writes, ctx := errgroup.WithContext(ctx)
	if h.tail.size() > maxTailSize {
		writes.Go(func() (err error) {
			h.Segments, err = f.addSegment(ctx, h.Segments, h.tail)
			h.tail = nil
			return err
		})
	}
	// History leaves the head along with the tail, so that it adds no wait of its own.
	if len(h.recent) > 0 {
		writes.Go(func() (err error) {
			h.Pages, err = f.addToPages(ctx, h.Pages, h.recent)
			h.recent = nil
			return err
		})
	}
	err := writes.Wait()
	return h, err
}
