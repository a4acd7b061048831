// Package azure keeps a ledger under a prefix of a container in Azure Blob Storage.
package azure

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// writtenAt is the metadata that holds a stamp. Azure allows no hyphen in the
// name, and the SDK returns it as it would spell a header.
const writtenAt = "Portplan_written"

// Store is a store.Store in Azure Blob Storage.
type Store struct {
	container   func(context.Context) (*container.Client, error)
	prefix      string
	description string
	client      *http.Client
	clock       objects.Clock
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	client, err := s.blob(ctx, key)
	if err != nil {
		return nil, "", err
	}
	found, err := client.DownloadStream(ctx, nil)
	if err != nil {
		return nil, "", explain(err)
	}
	defer found.Body.Close()
	if found.ETag == nil {
		return nil, "", errNotAzure
	}
	value, err := io.ReadAll(found.Body)
	if err != nil {
		return nil, "", objects.Unreachable(err)
	}
	return value, versionOf(found), nil
}

func versionOf(found blob.DownloadStreamResponse) store.Version {
	etag, stamp := string(*found.ETag), found.Metadata[writtenAt]
	switch {
	case found.ObjectReplicationPolicyID != nil:
		return objects.WithEvidence(etag, objects.Replica)
	// Azure keeps the ID of a copy until the blob is next written.
	case found.CopyID != nil, stamp != nil && found.LastModified != nil && objects.WasCopied(*stamp, *found.LastModified):
		return objects.WithEvidence(etag, objects.Copied)
	}
	return store.Version(etag)
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	client, err := s.blob(ctx, key)
	if err != nil {
		return "", err
	}
	condition := blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}
	if expected != "" {
		condition = blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(objects.Tag(expected)))}
	}
	checksum := md5.Sum(value)
	written, err := client.Upload(ctx, streaming.NopCloser(bytes.NewReader(value)), &blockblob.UploadOptions{
		AccessConditions:        &blob.AccessConditions{ModifiedAccessConditions: &condition},
		Metadata:                map[string]*string{writtenAt: new(s.clock.Stamp())},
		TransactionalValidation: blob.TransferValidationTypeMD5(checksum[:]),
	})
	err = explainWrite(err)
	switch {
	case errors.Is(err, store.ErrNotFound): // If-Match on a missing blob.
		return "", store.ErrConflict
	case err != nil:
		return "", err
	case written.ETag == nil:
		return "", errNotAzure
	}
	return store.Version(*written.ETag), nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	client, err := s.blob(ctx, key)
	if err != nil {
		return err
	}
	_, err = client.Delete(ctx, nil)
	if err = explainWrite(err); errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	client, err := s.container(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	pages := client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: new(s.prefix + prefix)})
	for pages.More() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(err)
		}
		if page.Segment == nil {
			return nil, errNotAzure
		}
		for _, item := range page.Segment.BlobItems {
			keys = append(keys, strings.TrimPrefix(*item.Name, s.prefix))
		}
	}
	slices.Sort(keys) // An account with a hierarchical namespace puts "/" first.
	return keys, nil
}

// Restored implements store.Store.
func (s *Store) Restored(version store.Version) store.Loss { return objects.Loss(version) }

// Close implements store.Store.
func (s *Store) Close() error {
	s.client.CloseIdleConnections()
	return nil
}

// String implements store.Store.
func (s *Store) String() string { return s.description }

func (s *Store) blob(ctx context.Context, key string) (*blockblob.Client, error) {
	client, err := s.container(ctx)
	if err != nil {
		return nil, err
	}
	return client.NewBlockBlobClient(s.prefix + key), nil
}
