package journal

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const parallelRequests = 8

// segment is a layer that is stored apart from the head, and never changes.
type segment struct {
	ID     string `json:"id"`
	Chunks int    `json:"chunks"`
	Size   int    `json:"size"`

	records Changes
}

func (s segment) is(other segment) bool { return s.ID == other.ID }

func (s segment) chunkName(n int) string { return fmt.Sprintf("%s-%d", s.ID, n) }

// lookUp returns a key's value in the newest segment that mentions it, or nil.
func lookUp(segments []segment, key string) []byte {
	for _, s := range slices.Backward(segments) {
		if value, found := s.records[key]; found {
			return value
		}
	}
	return nil
}

// writeSegment stores records as a new segment.
func (f folder) writeSegment(ctx context.Context, id string, records Changes) (segment, error) {
	layer := records.encode()
	compressed, err := compress(layer)
	if err != nil {
		return segment{}, err
	}
	chunks := slices.Collect(slices.Chunk(compressed, store.MaxValueSize))
	s := segment{ID: id, Chunks: len(chunks), Size: len(layer), records: records}
	return s, inParallel(ctx, s.Chunks, func(ctx context.Context, n int) error {
		_, _, err := f.put(ctx, s.chunkName(n), chunks[n], "")
		if errors.Is(err, store.ErrConflict) {
			return nil // Nobody else has this ID, so an earlier try landed.
		}
		return err
	})
}

// readSegment fetches a segment's records. A missing chunk is store.ErrNotFound.
func (f folder) readSegment(ctx context.Context, s segment) (Changes, error) {
	chunks := make([][]byte, s.Chunks)
	err := inParallel(ctx, s.Chunks, func(ctx context.Context, n int) (err error) {
		chunks[n], _, err = f.get(ctx, s.chunkName(n))
		return err
	})
	if err != nil {
		return nil, err
	}
	records, err := decompress(slices.Concat(chunks...), s.Size)
	if err != nil {
		return nil, damaged(fmt.Errorf("segment %s: %w", s.ID, err))
	}
	return records, nil
}

// discard deletes segments that no head can refer to from now on.
func (f folder) discard(ctx context.Context, segments []segment) {
	var names []string
	for _, s := range segments {
		for n := range s.Chunks {
			names = append(names, s.chunkName(n))
		}
	}
	// A failure wastes only space, and must not fail the commit.
	_ = inParallel(ctx, len(names), func(ctx context.Context, n int) error { return f.delete(ctx, names[n]) })
}

func compress(layer []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(layer)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

func decompress(compressed []byte, size int) (Changes, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	layer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := io.Copy(layer, reader); err != nil {
		return nil, err
	}
	return decodeLayer(layer.Bytes())
}

// inParallel calls do with each number below count, and stops at the first error.
func inParallel(ctx context.Context, count int, do func(ctx context.Context, n int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for n := range count {
		group.Go(func() error { return do(ctx, n) })
	}
	return group.Wait()
}
