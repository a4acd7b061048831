package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// S3SecretKey is the secret key of every identity that the S3 Store knows.
const S3SecretKey = "key/+" + Secret

const (
	s3Bucket     = "ledgers"
	s3Identities = `{"identities": [
		{"name": "admin", "actions": ["Admin"],
		 "credentials": [{"accessKey": "admin", "secretKey": %[1]q}]},
		{"name": "writer", "actions": ["Read:%[2]s", "List:%[2]s", "Write:%[2]s"],
		 "credentials": [{"accessKey": "writer", "secretKey": %[1]q}]},
		{"name": "reader", "actions": ["Read:%[2]s", "List:%[2]s"],
		 "credentials": [{"accessKey": "reader", "secretKey": %[1]q}]}]}`
)

// S3Env returns the KEY=VALUE pairs that send the AWS SDK to an address and
// nowhere else, with the credentials that the S3 Store lets write.
func S3Env(address string) []string {
	return slices.Concat(offline, []string{
		"AWS_ENDPOINT_URL_S3=http://" + address, "AWS_ACCESS_KEY_ID=writer", "AWS_SECRET_ACCESS_KEY=" + S3SecretKey,
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	})
}

// startS3 runs SeaweedFS with one bucket. Each ledger is a prefix.
func startS3(t testing.TB) *Store {
	t.Helper()
	dir, port := t.TempDir(), FreePort(t)
	identities := filepath.Join(dir, "identities.json")
	if err := os.WriteFile(identities, fmt.Appendf(nil, s3Identities, S3SecretKey, s3Bucket), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.Command(Program(t, "weed"), "server", "-dir="+dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=16", "-volume.preStopSeconds=0",
		"-s3", "-s3.config="+identities, "-s3.port.iceberg=0")
	ports := map[string]int{"s3.port": port, "s3.port.grpc": FreePort(t)}
	for _, part := range []string{"master", "volume", "filer"} {
		ports[part+".port"], ports[part+".port.grpc"] = FreePort(t), FreePort(t)
	}
	for flag, port := range ports {
		server.Args = append(server.Args, fmt.Sprintf("-%s=%d", flag, port))
		t.Cleanup(func() { removeSockets(port) })
	}
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}

	admin := s3.New(s3.Options{
		BaseEndpoint: new("http://" + loopback(port)),
		Region:       "us-east-1",
		Credentials:  credentials.NewStaticCredentialsProvider("admin", S3SecretKey, ""),
		Retryer:      aws.NopRetryer{},
	})
	write := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := admin.PutObject(ctx, &s3.PutObjectInput{Bucket: new(s3Bucket), Key: new(newLedgerName()), Body: strings.NewReader("ready")})
		return err
	}
	// An administrator's first write creates the bucket. SeaweedFS 4.18 then
	// holds back any other until it is 15 seconds old.
	Serve(t, server, func() error { return errors.Join(write(), write()) })

	return &Store{
		Address:  loopback(port),
		Reader:   []string{"AWS_ACCESS_KEY_ID=reader"},
		Stranger: []string{"AWS_SECRET_ACCESS_KEY=wrong" + S3SecretKey},
		backUp:   s3Objects(admin).download,
		newLedger: func(testing.TB) []string {
			return append(S3Env(loopback(port)), "PORTPLAN_STORE=s3://"+s3Bucket+"/"+newLedgerName())
		},
	}
}

func s3Objects(admin *s3.Client) bucket {
	return bucket{
		list: func(t testing.TB, prefix string) (keys []string) {
			pages := s3.NewListObjectsV2Paginator(admin, &s3.ListObjectsV2Input{Bucket: new(s3Bucket), Prefix: &prefix})
			for pages.HasMorePages() {
				page, err := pages.NextPage(t.Context())
				must(t, err)
				for _, object := range page.Contents {
					keys = append(keys, *object.Key)
				}
			}
			return keys
		},
		get: func(t testing.TB, key string) ([]byte, error) {
			object, err := admin.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new(s3Bucket), Key: &key})
			if err != nil {
				return nil, err
			}
			return readAll(t, object.Body), nil
		},
		put: func(t testing.TB, key string, content []byte) {
			_, err := admin.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(s3Bucket), Key: &key, Body: bytes.NewReader(content)})
			must(t, err)
		},
		remove: func(t testing.TB, key string) error {
			_, err := admin.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: new(s3Bucket), Key: &key})
			return err
		},
	}
}

// removeSockets removes what SeaweedFS leaves in /tmp for a port.
func removeSockets(port int) {
	sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-%d.sock", port)) // The pattern is valid.
	for _, socket := range sockets {
		os.Remove(socket)
	}
}
