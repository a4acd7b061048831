// Package s3 keeps a ledger under a prefix of a bucket, on Amazon S3 or any
// compatible server that enforces conditional writes.
package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// Store is a store.Store in S3.
type Store struct {
	client     *s3.Client
	location   Location
	encryption types.ServerSideEncryption

	clock objects.Clock

	// checkRefusalsOnce and checkAcceptanceOnce test a server other than Amazon's.
	checkRefusalsOnce, checkAcceptanceOnce func(context.Context) (struct{}, error)
	// bareETags is set for a server that compares If-Match with the ETag
	// without its quotes, as Ceph does.
	bareETags atomic.Bool
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	object, value, err := s.get(ctx, key)
	if err != nil {
		return nil, "", err
	}
	return value, versionOf(object), nil
}

func (s *Store) get(ctx context.Context, key string) (*s3.GetObjectOutput, []byte, error) {
	object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.location.Bucket, Key: s.objectKey(key)})
	if err != nil {
		return nil, nil, explain(err)
	}
	defer object.Body.Close()
	if object.ETag == nil {
		return nil, nil, errNotS3
	}
	value, err := io.ReadAll(object.Body)
	if err != nil {
		return nil, nil, unreachable(err)
	}
	return object, value, nil
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	if s.isAmazon() {
		return s.put(ctx, key, value, objects.Tag(expected))
	}
	return s.putChecked(ctx, key, value, objects.Tag(expected))
}

// put writes an object if it has an ETag, or with "" if it does not exist.
func (s *Store) put(ctx context.Context, key string, value []byte, etag string) (store.Version, error) {
	request := &s3.PutObjectInput{
		Bucket:               &s.location.Bucket,
		Key:                  s.objectKey(key),
		Body:                 bytes.NewReader(value),
		Metadata:             map[string]string{writtenAt: s.clock.Stamp()},
		ServerSideEncryption: s.encryption,
	}
	// A bucket with Object Lock demands a checksum, and only a directory bucket refuses this one.
	if !s.location.isDirectoryBucket() {
		checksum := md5.Sum(value)
		request.ContentMD5 = new(base64.StdEncoding.EncodeToString(checksum[:]))
	}
	if s.location.KMSKeyID != "" {
		request.SSEKMSKeyId = &s.location.KMSKeyID
	}
	if etag == "" {
		request.IfNoneMatch = new("*")
	} else {
		request.IfMatch = &etag
	}
	written, err := s.client.PutObject(ctx, request)
	err = explainWrite(err)
	switch {
	case errors.Is(err, store.ErrNotFound): // Amazon's answer to If-Match on a missing key.
		return "", store.ErrConflict
	case err != nil:
		return "", err
	case written.ETag == nil:
		return "", errNotS3
	}
	return store.Version(*written.ETag), nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.location.Bucket, Key: s.objectKey(key)})
	return explainWrite(err)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.location.Bucket, Prefix: s.objectKey(prefix)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(err)
		}
		if page.Name == nil && page.IsTruncated == nil { // The SDK takes any web page for an empty list.
			return nil, errNotS3
		}
		for _, object := range page.Contents {
			keys = append(keys, strings.TrimPrefix(aws.ToString(object.Key), s.location.Prefix))
		}
	}
	slices.Sort(keys) // Not every server does.
	return slices.DeleteFunc(keys, isCheckKey), nil
}

// Close implements store.Store. The SDK closes idle connections by itself.
func (s *Store) Close() error { return nil }

// String implements store.Store.
func (s *Store) String() string {
	address := strings.TrimSuffix("s3://"+s.location.Bucket+"/"+s.location.Prefix, "/")
	if endpoint := s.client.Options().BaseEndpoint; endpoint != nil {
		return address + " at " + *endpoint // Another server may have a bucket of that name.
	}
	return address
}

func (s *Store) isAmazon() bool { return s.client.Options().BaseEndpoint == nil }

func (s *Store) objectKey(key string) *string { return new(s.location.Prefix + key) }
