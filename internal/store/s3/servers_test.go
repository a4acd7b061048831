package s3_test

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// bucket is a small S3 server over HTTPS, with the habits of servers that tests cannot run.
type bucket struct {
	// matches compares If-Match with an ETag. By default they must be equal.
	matches func(header, etag string) bool
	// refuses may give the S3 error code for a write.
	refuses     func(http.Header) string
	clockOffset time.Duration

	mutex   sync.Mutex
	objects map[string]object
}

type object struct {
	header http.Header
	body   []byte
}

func (b *bucket) open(t *testing.T, options string) store.Store {
	t.Helper()
	return storetest.Open(t, b.serve(t, options))
}

// serve runs the bucket, empty, and returns the environment of a ledger in it.
func (b *bucket) serve(t *testing.T, options string) []string {
	t.Helper()
	b.objects = map[string]object{}
	server := httptest.NewTLSServer(b)
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return append(testbed.S3Env(""), "AWS_ENDPOINT_URL_S3="+server.URL, "AWS_CA_BUNDLE="+authority, "PORTPLAN_STORE=s3://bucket"+options)
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	w.Header().Set("Date", time.Now().Add(b.clockOffset).UTC().Format(http.TimeFormat))
	stored, exists := b.objects[r.URL.Path]
	switch {
	case r.Method == http.MethodPut:
		b.put(w, r)
	case r.URL.Query().Has("session"):
		fmt.Fprintf(w, `<CreateSessionResult><Credentials><AccessKeyId>id</AccessKeyId><SecretAccessKey>key</SecretAccessKey>
			<SessionToken>token</SessionToken><Expiration>%s</Expiration></Credentials></CreateSessionResult>`, time.Now().Add(time.Hour).Format(time.RFC3339))
	case r.URL.Query().Has("list-type"):
		b.listOneKey(w, r.URL.Query().Get("continuation-token"))
	case exists:
		maps.Copy(w.Header(), stored.header)
		_, _ = w.Write(stored.body)
	default:
		fail(w, http.StatusNotFound, "NoSuchKey", "")
	}
}

func (b *bucket) put(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if b.refuses != nil && b.refuses(r.Header) != "" {
		fail(w, http.StatusForbidden, b.refuses(r.Header), "")
		return
	}
	stored, exists := b.objects[r.URL.Path]
	ifMatch, etag := r.Header.Get("If-Match"), stored.header.Get("ETag")
	if ifMatch != "" && !exists { // Amazon's answer, where others give 412.
		fail(w, http.StatusNotFound, "NoSuchKey", "")
		return
	}
	matched := ifMatch == etag
	if b.matches != nil {
		matched = b.matches(ifMatch, etag)
	}
	if (ifMatch == "" && exists) || (ifMatch != "" && !matched) {
		fail(w, http.StatusPreconditionFailed, "PreconditionFailed", "")
		return
	}

	etag = fmt.Sprintf(`"%x"`, md5.Sum(body))
	if r.Header.Get("X-Amz-Server-Side-Encryption") == "aws:kms" {
		etag = `"` + rand.Text() + `"`
	}
	w.Header().Set("ETag", etag)
	b.objects[r.URL.Path] = object{body: body, header: http.Header{
		"Etag": {etag}, "Last-Modified": w.Header()["Date"], "X-Amz-Meta-Portplan-Written": r.Header["X-Amz-Meta-Portplan-Written"],
	}}
}

func (b *bucket) listOneKey(w http.ResponseWriter, after string) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(b.objects)), func(path string) bool { return path <= after })
	fmt.Fprintf(w, `<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>
		<Contents><Key>%s</Key></Contents></ListBucketResult>`, len(paths) > 1, paths[0], strings.TrimPrefix(paths[0], "/bucket/"))
}

func fail(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message><Token-0>%s</Token-0></Error>", code, cmp.Or(message, "Text"), testbed.Secret)
}

// expectSwaps fails the test unless a write needs the present version, and no more.
func expectSwaps(t *testing.T, s store.Store) {
	t.Helper()
	first, err := s.Put(t.Context(), "key", []byte("first"), "")
	if err == nil {
		_, err = s.Put(t.Context(), "key", []byte("second"), first)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"key", "missing"} {
		if _, err := s.Put(t.Context(), key, []byte("third"), first); !errors.Is(err, store.ErrConflict) {
			t.Errorf("a stale write of %q gave %v", key, err)
		}
	}
}

func TestCeph(t *testing.T) {
	ceph := &bucket{
		matches: func(header, etag string) bool { return header == strings.Trim(etag, `"`) },
		refuses: func(header http.Header) string {
			if header.Get("X-Amz-Trailer") != "" || header.Get("Content-Encoding") != "" {
				return "XAmzContentSHA256Mismatch"
			}
			return ""
		},
	}
	expectSwaps(t, ceph.open(t, ""))
}

func TestADirectoryBucket(t *testing.T) {
	directory := &bucket{refuses: func(header http.Header) string {
		if header.Get("Content-MD5") != "" || header.Get("X-Amz-S3session-Token") == "" {
			return "NotImplemented"
		}
		return ""
	}}
	env := directory.serve(t, "--usw2-az1--x-s3/ports")
	// The SDK would put the bucket's name before a host's, but not before an IP address.
	expectSwaps(t, storetest.Open(t, env))
}

func TestGooglesEndpointIsRefused(t *testing.T) {
	_, err := storetest.TryOpen(t, append(testbed.S3Env(""), "AWS_ENDPOINT_URL_S3=https://storage.googleapis.com", "PORTPLAN_STORE=s3://bucket"))
	storetest.ExpectRefusal(t, err, "use gs://")
}

func TestAServerThatMishandlesIfMatchIsRefused(t *testing.T) {
	for want, matches := range map[string]func(header, etag string) bool{
		"even with the right ETag": func(string, string) bool { return false },
		"ignores If-Match":         func(header, _ string) bool { return !strings.HasPrefix(header, `"`) },
	} {
		s := (&bucket{matches: matches}).open(t, "")
		first, err := s.Put(t.Context(), "key", []byte("first"), "")
		if err == nil {
			_, err = s.Put(t.Context(), "key", []byte("second"), first)
		}
		storetest.ExpectRefusal(t, err, want, "postgres://")
	}
}

func TestRunsCheckTheServerWithDifferentObjects(t *testing.T) {
	const runs = 20
	b := new(bucket)
	env := b.serve(t, "")
	for run := range runs {
		if _, err := storetest.Open(t, env).Put(t.Context(), fmt.Sprint("pool/", run), []byte("value"), ""); err != nil {
			t.Fatal(err)
		}
	}
	if checks := len(b.objects) - runs; checks < runs/4 {
		t.Errorf("%d runs shared %d objects", runs, checks)
	}
}

func TestABucketThatDemandsHeaders(t *testing.T) {
	const key = "arn:aws:kms:eu-west-1:111122223333:key/ports"
	for options, want := range map[string][2]string{
		"?sse=aes256":                         {"AES256", ""},
		"?sse=aws:kms":                        {"aws:kms", ""},
		"?kms_key_id=" + key:                  {"aws:kms", key},
		"?sse=aws:kms:dsse&kms_key_id=" + key: {"aws:kms:dsse", key},
	} {
		strict := func() *bucket {
			return &bucket{refuses: func(header http.Header) string {
				sent := [2]string{header.Get("X-Amz-Server-Side-Encryption"), header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id")}
				if sent != want || header.Get("Content-MD5") == "" {
					return "AccessDenied"
				}
				return ""
			}}
		}
		expectSwaps(t, strict().open(t, options))
		storetest.ExpectReadOnly(t, storetest.Write(t, strict().open(t, "")), "?sse=")
	}
}

func TestListingFollowsPages(t *testing.T) {
	s, want := new(bucket).open(t, ""), []string{"a", "b", "conditional-write-check-0/head", "z"}
	for _, key := range want {
		if _, err := s.Put(t.Context(), key, []byte(key), ""); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := s.List(t.Context(), ""); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEvidenceOfARestore(t *testing.T) {
	const wrongClock = 3 * time.Hour
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	for name, test := range map[string]struct {
		change http.Header
		want   string
	}{
		"a clock that differs": {nil, ""},
		"a source of replicas": {http.Header{"X-Amz-Replication-Status": {"COMPLETED"}}, ""},
		"an object of 0.1.0":   {http.Header{"Last-Modified": {tomorrow}, "X-Amz-Meta-Portplan-Written": nil}, ""},
		"a replica":            {http.Header{"X-Amz-Replication-Status": {"REPLICA"}}, "is a replica"},
		"a copy":               {http.Header{"Last-Modified": {tomorrow}}, "were copied"},
	} {
		b := &bucket{clockOffset: wrongClock}
		s := b.open(t, "")
		expectSwaps(t, s)
		maps.Copy(b.objects["/bucket/key"].header, test.change)
		_, version, err := s.Get(t.Context(), "key")
		if got := s.Restored(version).Evidence; err != nil || (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
		if _, err := s.Put(t.Context(), "key", []byte("closed"), version); err != nil {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, test := range []struct {
		status              int
		code, message, want string
	}{
		{http.StatusMovedPermanently, "PermanentRedirect", "", "add ?region=ap-south-2 "},
		{http.StatusBadRequest, "AuthorizationHeaderMalformed", "", "add ?region=ap-south-2 "},
		{http.StatusBadRequest, "IllegalLocationConstraintException", "", "add ?region=ap-south-2 "},
		{http.StatusBadRequest, "KMS.NotFoundException", "", "in the bucket's region"},
		{http.StatusBadRequest, "KMS.DisabledException", "", "is enabled"},
		{http.StatusForbidden, "AccessDenied", "User: a is not authorized to perform: kms:Decrypt on resource: b", "kms:GenerateDataKey to write"},
		{http.StatusNotImplemented, "NotImplemented", "Server side encryption specified but KMS is not configured", "correct sse"},
		{http.StatusNotImplemented, "NotImplemented", "This bucket does not support Content Md5 header.", "directory bucket"},
		{http.StatusForbidden, "RequestTimeTooSkewed", "", "clock"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amz-Bucket-Region", "ap-south-2")
			fail(w, test.status, test.code, test.message)
		}))
		defer server.Close()
		s := storetest.Open(t, append(testbed.S3Env(server.Listener.Addr().String()), "PORTPLAN_STORE=s3://bucket"))
		storetest.ExpectRefusal(t, storetest.Read(t, s), test.code, test.want)
		storetest.ExpectRefusal(t, storetest.Write(t, s), test.code, test.want)
	}
}
