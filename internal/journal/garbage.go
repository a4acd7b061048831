package journal

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// sweepInterval is the number of commits between two searches for chunks that killed runs left.
const sweepInterval = 128

var chunkPattern = regexp.MustCompile(`^[0-9a-f]{16}-\d+$`)

// listChunks returns the name of every chunk in the folder.
//
// Call it before the head is swapped. Whoever wrote one of these chunks was
// building on the head being replaced, or on an earlier one, so once the swap
// succeeds no head can come to need a chunk that the new one lacks. A list
// made after the swap could hold the chunks of the next commit.
func (f folder) listChunks(ctx context.Context) []string {
	f.patience.outage = 0
	keys, err := f.list(ctx)
	if err != nil { // That wastes only space, and must not fail the commit.
		tflog.Debug(ctx, "Could not look for unused chunks", map[string]any{"error": err.Error()})
		return nil
	}
	var names []string
	for _, key := range keys {
		name := strings.TrimPrefix(key, f.prefix)
		if chunkPattern.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// unused returns those of the named chunks that none of the heads refers to.
func unused(names []string, heads ...head) []string {
	needed := map[string]bool{}
	for _, h := range heads {
		for _, name := range h.chunkNames() {
			needed[name] = true
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return needed[name] })
}

// discard deletes chunks.
func (f folder) discard(ctx context.Context, names []string) {
	err := inParallel(ctx, len(names), func(ctx context.Context, n int) error { return f.delete(ctx, names[n]) })
	if err != nil { // A later sweep finds them.
		tflog.Debug(ctx, "Could not delete unused chunks", map[string]any{"error": err.Error()})
	}
}

// discardInBackground deletes chunks one by one, which leaves the other
// connections to commits. It does not wait for the next commit, by when a
// restore could have brought back a head that needs them.
func (f folder) discardInBackground(ctx context.Context, names []string) {
	go func() {
		for name := range slices.Chunk(names, 1) {
			f.discard(context.WithoutCancel(ctx), name)
		}
	}()
}
