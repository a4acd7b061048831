package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const headName = "head"

// Journal is one writer's view of a pool. One goroutine uses it at a time.
type Journal struct {
	pool   string
	folder folder
	// seen is what the caller knows of the pool.
	seen head
	// server answered the last read of the head.
	server store.Server
	// lastCommit is the ID of this writer's last commit.
	lastCommit string
	// streak counts commits since this writer last looked for one that waits.
	streak int
	// distant is set unless the store is a file, where a request costs no round trip.
	distant bool
	// compacted, if set, is seen with its tail moved to blobs that nothing refers to yet.
	compacted *head
	// spare names those blobs' chunks. The next commit deletes them, unless it refers to them.
	spare []string
}

// Open returns a pool's journal. It sends the store no request.
func Open(s store.Store, pool string) *Journal {
	return &Journal{pool: pool, distant: !store.IsFile(s), folder: folder{store: s, prefix: folderName(pool), patience: defaultPatience}}
}

// Sync returns what differs from what this Journal last saw or committed: at
// first, everything. It never writes. A pool that was never written is empty.
func (j *Journal) Sync(ctx context.Context) (Changes, error) {
	latest, err := j.readHead(ctx)
	if err != nil {
		return nil, j.failed("reading", err)
	}
	news, err := j.advance(ctx, latest)
	return news, j.failed("reading", err)
}

// Restored returns any evidence from the store that the head last read was not
// written where it now lives. Any commit clears it, so one that follows must
// also record the fact.
func (j *Journal) Restored() store.Loss { return j.seen.restored }

// Cluster identifies the PostgreSQL cluster that answered the last load. It is
// "" for other stores.
func (j *Journal) Cluster() string { return j.server.Cluster }

// Standby reports whether the last load was answered by a PostgreSQL standby.
func (j *Journal) Standby() bool { return j.server.Standby }

func (j *Journal) readHead(ctx context.Context) (head, error) {
	value, version, err := j.folder.get(ctx, headName)
	j.server = store.ServerOf(j.folder.store)
	if errors.Is(err, store.ErrNotFound) {
		return head{}, nil
	}
	if err != nil {
		return head{}, err
	}
	h, err := decodeHead(value, version)
	h.restored = j.folder.store.Restored(version)
	return h, err
}

// advance moves to a head just read, or to a later one, and returns what changed.
func (j *Journal) advance(ctx context.Context, latest head) (Changes, error) {
	known := j.seen.Segments
	for {
		err := j.fetchSegments(ctx, latest, known)
		if err == nil {
			news := latest.changesSince(j.seen)
			if latest.version != j.seen.version || latest.Commit != j.seen.Commit {
				j.compacted = nil
			}
			j.seen = latest
			tflog.Debug(ctx, "Loaded the ledger", j.fields(latest), map[string]any{"changed_records": len(news)})
			return news, nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}

		// A writer deletes a segment only after committing a head without it.
		later, err := j.readHead(ctx)
		if err != nil {
			return nil, err
		}
		if len(latest.segmentsNotIn(later)) == 0 {
			return nil, damaged(fmt.Errorf("a segment under %s is missing", j.folder.prefix))
		}
		known, latest = slices.Concat(j.seen.Segments, latest.Segments), later
	}
}

// fetchSegments fills in the records of h's segments, from known ones where it
// can. It fetches all that it can, so that a second try has less to do.
func (j *Journal) fetchSegments(ctx context.Context, h head, known []segment) error {
	missing := make([]error, len(h.Segments))
	err := inParallel(ctx, len(h.Segments), func(ctx context.Context, n int) (err error) {
		s := &h.Segments[n]
		if i := slices.IndexFunc(known, s.is); i >= 0 && known[i].records != nil {
			s.records = known[i].records
			return nil
		}
		s.records, err = readBlob(ctx, j.folder, s.blob, decodeLayer)
		if errors.Is(err, store.ErrNotFound) {
			missing[n] = err
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(missing...)
}

// failed says where an error, if there is one, came from.
func (j *Journal) failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s pool %q in %s: %w", doing, j.pool, j.folder.store, err)
}

// fields describes a head for the log.
func (j *Journal) fields(h head) map[string]any {
	fields := map[string]any{"store": j.folder.store.String(), "pool": j.pool, "commit": h.Commit}
	if h.restored.Evidence != "" {
		fields["restored"] = h.restored.Evidence
	}
	return fields
}
