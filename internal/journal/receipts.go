package journal

import (
	"crypto/rand"
	"encoding/hex"
	"maps"
)

const maxReceipts = 128

// receipts maps the ID of each recent writer's last commit to its count.
type receipts map[string]uint64

func newCommitID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// with returns the receipts with a new one in place of its writer's previous
// one, or failing that of the oldest.
func (r receipts) with(id string, commit uint64, previous string) receipts {
	next := receipts{id: commit}
	maps.Copy(next, r)
	delete(next, previous)
	if len(next) > maxReceipts {
		delete(next, next.oldest())
	}
	return next
}

// mayHaveDropped reports whether a receipt for that commit would be gone by now.
func (r receipts) mayHaveDropped(commit uint64) bool {
	return len(r) >= maxReceipts && r[r.oldest()] > commit
}

func (r receipts) oldest() string {
	var oldest string
	for id, commit := range r {
		if oldest == "" || commit < r[oldest] {
			oldest = id
		}
	}
	return oldest
}
