// Package gcs keeps a ledger under a prefix of a bucket in Google Cloud Storage.
//
// It makes its four requests itself, since Google's client would add half again
// to the binary. Like that client, it reads through the XML API, which alone
// gives an object's content and metadata in one answer, and does the rest
// through the JSON API.
package gcs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// writtenAt is the metadata that holds a stamp.
const writtenAt = "portplan-written"

// Store is a store.Store in Google Cloud Storage.
type Store struct {
	location Location
	// endpoint is the server's scheme and host.
	endpoint string
	// token is nil for an emulator.
	token  tokens
	client *http.Client
	// uploader never retries, so that Put sees each 429.
	uploader  *http.Client
	transport *http.Transport
	clock     objects.Clock
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	path := url.URL{Path: "/" + s.location.Bucket + "/" + s.location.Prefix + key}
	found, err := s.send(ctx, http.MethodGet, path.EscapedPath(), nil, "")
	switch {
	case err != nil:
		return nil, "", err
	case found.status == http.StatusNotFound:
		return nil, "", s.confirmMissing(ctx, key, found)
	case found.status != http.StatusOK:
		return nil, "", explain(found)
	}
	version, err := versionOf(found.header)
	return found.body, version, err
}

// confirmMissing returns store.ErrNotFound only if the bucket is there. An
// emulator, or another kind of server, does not say what its 404 means.
func (s *Store) confirmMissing(ctx context.Context, key string, missing answer) error {
	if code, _ := missing.reason(); code != "NoSuchKey" {
		if _, err := s.List(ctx, key); err != nil {
			return err
		}
	}
	return store.ErrNotFound
}

func versionOf(header http.Header) (store.Version, error) {
	generation := header.Get("X-Goog-Generation")
	number, err := strconv.ParseInt(generation, 10, 64)
	if err != nil {
		return "", errNotGoogle
	}
	// Both times must be late. A change of storage class moves the first, and
	// Google does not promise that a generation will always be a time.
	modified, _ := http.ParseTime(header.Get("Last-Modified")) // None is no evidence.
	stamp := header.Get("X-Goog-Meta-" + writtenAt)
	if objects.WasCopied(stamp, modified) && objects.WasCopied(stamp, time.UnixMicro(number)) {
		return objects.WithEvidence(generation, objects.Copied), nil
	}
	return store.Version(generation), nil
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	upload, contentType, err := s.upload(key, value)
	if err != nil {
		return "", err
	}
	query := url.Values{"uploadType": {"multipart"}, "name": {s.location.Prefix + key}, "ifGenerationMatch": {cmp.Or(objects.Tag(expected), "0")}}
	written, err := s.send(ctx, http.MethodPost, "/upload"+s.objectsPath()+"?"+query.Encode(), upload, contentType)
	switch {
	case err != nil:
		return "", err
	case written.status == http.StatusTooManyRequests && s.hasMovedOn(ctx, key, expected):
		return "", store.ErrConflict
	case written.status != http.StatusOK:
		return "", explainWrite(written)
	}
	var object struct{ Generation store.Version }
	if err := json.Unmarshal(written.body, &object); err != nil || object.Generation == "" {
		return "", errNotGoogle
	}
	return object.Generation, nil
}

// hasMovedOn reports whether a key is known to be past a version. A writer that
// learns so while it is told to wait can be ready when Google next allows a write.
func (s *Store) hasMovedOn(ctx context.Context, key string, expected store.Version) bool {
	_, present, err := s.Get(ctx, key)
	return err == nil && objects.Tag(present) != objects.Tag(expected)
}

// upload returns the body of a request that writes an object with its metadata.
func (s *Store) upload(key string, value []byte) (body []byte, contentType string, err error) {
	checksum := md5.Sum(value)
	metadata, err := json.Marshal(map[string]any{
		"name":     s.location.Prefix + key,
		"md5Hash":  checksum[:],
		"metadata": map[string]string{writtenAt: s.clock.Stamp()},
		// Google would otherwise let caches keep a public object for an hour.
		"cacheControl": "no-store",
	})
	var buffer bytes.Buffer
	parts := multipart.NewWriter(&buffer)
	add := func(kind string, content []byte) error {
		part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {kind}})
		if err == nil {
			_, err = part.Write(content)
		}
		return err
	}
	err = errors.Join(err, add("application/json", metadata), add("application/octet-stream", value), parts.Close())
	return buffer.Bytes(), "multipart/related; boundary=" + parts.Boundary(), err
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	deleted, err := s.send(ctx, http.MethodDelete, s.objectsPath()+"/"+url.PathEscape(s.location.Prefix+key), nil, "")
	if err != nil || slices.Contains([]int{http.StatusOK, http.StatusNoContent, http.StatusNotFound}, deleted.status) {
		return err
	}
	return explainWrite(deleted)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	query := url.Values{"prefix": {s.location.Prefix + prefix}, "fields": {"kind,nextPageToken,items(name)"}}
	for {
		listed, err := s.send(ctx, http.MethodGet, s.objectsPath()+"?"+query.Encode(), nil, "")
		if err != nil {
			return nil, err
		}
		if listed.status != http.StatusOK {
			return nil, explain(listed)
		}
		var page struct {
			Kind, NextPageToken string
			Items               []struct{ Name string }
		}
		if err := json.Unmarshal(listed.body, &page); err != nil || page.Kind != "storage#objects" {
			return nil, errNotGoogle
		}
		for _, item := range page.Items {
			keys = append(keys, strings.TrimPrefix(item.Name, s.location.Prefix))
		}
		if page.NextPageToken == "" {
			return keys, nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

// Restored implements store.Store.
func (s *Store) Restored(version store.Version) store.Loss { return objects.Loss(version) }

// Close implements store.Store.
func (s *Store) Close() error {
	s.transport.CloseIdleConnections()
	return nil
}

// String implements store.Store.
func (s *Store) String() string {
	address := strings.TrimSuffix("gs://"+s.location.Bucket+"/"+s.location.Prefix, "/")
	if s.endpoint != googleEndpoint {
		return address + " at " + s.endpoint
	}
	return address
}

func (s *Store) objectsPath() string { return "/storage/v1/b/" + s.location.Bucket + "/o" }

// send returns the server's answer to a request, whatever its status.
func (s *Store) send(ctx context.Context, method, path string, body []byte, contentType string) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.endpoint+path, bytes.NewReader(body))
	if err != nil {
		return answer{}, fmt.Errorf("%w; correct the store's URL", err)
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if s.token != nil {
		token, err := s.token(ctx)
		if err != nil {
			return answer{}, err
		}
		token.SetAuthHeader(request)
	}
	if method == http.MethodPost {
		return exchange(s.uploader, request)
	}
	return exchange(s.client, request)
}

func exchange(client *http.Client, request *http.Request) (answer, error) {
	response, err := client.Do(request)
	if err != nil {
		return answer{}, objects.Unreachable(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}, objects.Unreachable(err)
	}
	return answer{status: response.StatusCode, header: response.Header, body: body}, nil
}
