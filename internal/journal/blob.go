package journal

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const parallelRequests = 8

// blob is gzipped data that is stored apart from the head, in chunks. It never changes.
type blob struct {
	ID     string `json:"id"`
	Chunks int    `json:"chunks"`
	// Size is the length of the data before compression.
	Size int `json:"size"`
}

func (b blob) chunkName(n int) string { return fmt.Sprintf("%s-%d", b.ID, n) }

// writeBlob stores compressed data under a new ID.
func (f folder) writeBlob(ctx context.Context, compressed []byte, size int) (blob, error) {
	chunks := slices.Collect(slices.Chunk(compressed, store.MaxValueSize))
	b := blob{ID: newID(), Chunks: len(chunks), Size: size}
	return b, inParallel(ctx, b.Chunks, func(ctx context.Context, n int) error {
		_, _, err := f.put(ctx, b.chunkName(n), chunks[n], "")
		if errors.Is(err, store.ErrConflict) {
			return nil // Nobody else has this ID, so an earlier try landed.
		}
		return err
	})
}

// readCompressed fetches a blob as it is stored. A missing chunk is store.ErrNotFound.
func (f folder) readCompressed(ctx context.Context, b blob) ([]byte, error) {
	chunks := make([][]byte, b.Chunks)
	err := inParallel(ctx, b.Chunks, func(ctx context.Context, n int) (err error) {
		chunks[n], _, err = f.get(ctx, b.chunkName(n))
		return err
	})
	return slices.Concat(chunks...), err
}

// readBlob fetches a blob and decodes its data. A missing chunk is store.ErrNotFound.
func readBlob[T any](ctx context.Context, f folder, b blob, decode func([]byte) (T, error)) (decoded T, err error) {
	compressed, err := f.readCompressed(ctx, b)
	if err != nil {
		return decoded, err
	}
	data, err := decompress(compressed, b.Size)
	if err == nil {
		decoded, err = decode(data)
	}
	if err != nil {
		return decoded, damaged(fmt.Errorf("%s%s: %w", f.prefix, b.ID, err))
	}
	return decoded, nil
}

// compressors are reused, since a new one takes a megabyte.
var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // Only an invalid level fails.
	return writer
}}

func compress(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&compressed)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

func decompress(compressed []byte, size int) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = io.Copy(data, reader)
	return data.Bytes(), err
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
