package s3

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// writtenAt is the metadata that holds a stamp. Release 0.1.0 wrote none.
const writtenAt = "portplan-written"

func versionOf(object *s3.GetObjectOutput) store.Version {
	switch {
	case object.ReplicationStatus == types.ReplicationStatusReplica:
		return objects.WithEvidence(*object.ETag, objects.Replica)
	case objects.WasCopied(object.Metadata[writtenAt], aws.ToTime(object.LastModified)):
		return objects.WithEvidence(*object.ETag, objects.Copied)
	}
	return store.Version(*object.ETag)
}

// Restored implements store.Store.
func (s *Store) Restored(version store.Version) store.Loss { return objects.Loss(version) }
