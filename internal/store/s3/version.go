package s3

import (
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// writtenAt is the metadata that says when an object was sent, by the
	// server's clock. A copy keeps it, and gets a new Last-Modified.
	writtenAt = "portplan-written"
	// maxClockSkew is what S3 itself allows between two clocks.
	maxClockSkew = 15 * time.Minute
)

// versionOf returns an object's ETag, followed on a second line by any evidence of a restore.
func versionOf(object *s3.GetObjectOutput) store.Version {
	etag := store.Version(*object.ETag)
	written, err := time.Parse(time.RFC3339, object.Metadata[writtenAt]) // Release 0.1.0 recorded no time.
	switch {
	case object.ReplicationStatus == types.ReplicationStatusReplica:
		return etag + "\nthe ledger was written to another bucket, of which this one is a replica"
	case err == nil && object.LastModified != nil && object.LastModified.Sub(written) > maxClockSkew:
		return etag + "\nthe ledger's objects in S3 were copied some time after they were written, as they are in a restore"
	}
	return etag
}

func etagOf(version store.Version) string {
	etag, _, _ := strings.Cut(string(version), "\n")
	return etag
}

// Restored implements store.Store.
func (s *Store) Restored(version store.Version) store.Loss {
	_, evidence, _ := strings.Cut(string(version), "\n")
	return store.Loss{Evidence: evidence}
}
