package dial_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const secret = testbed.Secret

// settings complete a location. Nothing here is ever connected to.
func settings(location string) []string {
	clouds := slices.Concat(testbed.S3Env("127.0.0.1:1"), testbed.AzureEnv("http://127.0.0.1:6"), testbed.GCSEnv("http://127.0.0.1:7/storage/v1/"))
	return append(clouds, "PORTPLAN_STORE="+location,
		"CONSUL_HTTP_ADDR=https://127.0.0.1:2", "PGHOST=127.0.0.1", "PGPORT=3", "PGDATABASE=ports")
}

func TestLocations(t *testing.T) {
	t.Chdir(t.TempDir())
	file, err := filepath.Abs("portplan.db")
	if err != nil {
		t.Fatal(err)
	}
	for location, want := range map[string]string{
		"portplan.db": file,
		"postgres://": "postgres://127.0.0.1:3/ports",
		"PostgreSQL://me:" + secret + "@127.0.0.1:4/db": "postgres://127.0.0.1:4/db",
		"postgres://127.0.0.1/db?password=" + secret:    "postgres://127.0.0.1:3/db",
		"CONSUL://127.0.0.1:5/a/B/":                     "consul://127.0.0.1:5/a/B",
		"consul:///a?datacenter=west":                   "consul://127.0.0.1:2/a?datacenter=west",
		"consul:///?partition=p&namespace=n":            "consul://127.0.0.1:2?namespace=n&partition=p",
		"AZBLOB://portplan/ledgers/a/B/?tenant_id=t":    "azblob://portplan/ledgers/a/B at 127.0.0.1:6",
		"azblob://portplan/ledgers":                     "azblob://portplan/ledgers at 127.0.0.1:6",
		"GS://bucket/a/":                                "gs://bucket/a at http://127.0.0.1:7",
		"gs://bucket?impersonate_service_account=a@b.c": "gs://bucket at http://127.0.0.1:7",
		"S3://bucket":                        "s3://bucket at http://127.0.0.1:1",
		"s3://bucket/a%20b?region=eu-west-1": "s3://bucket/a b at http://127.0.0.1:1",
	} {
		if got := storetest.Open(t, settings(" "+location+"\n")).String(); got != want {
			t.Errorf("%q opened %s, want %s", location, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for _, path := range []string{
		"portplan.db", "postgres", "/var/a:b=c.db", "./a:b", "../ports/s3.db", "a//b.db", "a b?#%.db",
		`C:\ports\a.db`, "c:/ports/a.db", `\\server\share\a.db`, `\\?\C:\a.db`,
	} {
		if !dial.IsFile(path) {
			t.Errorf("%q is not taken for a file", path)
		}
	}
}

func TestMistakesAreRefusedWithoutASecret(t *testing.T) {
	for advice, locations := range map[string][]string{
		"neither a file path nor a URL": {
			"", " ", ":memory:", "127.0.0.1:8500/ports", "file:///a.db", "s3//bucket", "gs//bucket", "azblob//account/container", "https://account.blob.core.windows.net/ledgers?sig=" + secret, "consul:",
			"postgress://me:" + secret + "@db/x",
			"postgres:/me:" + secret + "@db/x",
			"postgres//me:" + secret + "@db/x",
			"jdbc:postgresql://db/x?password=" + secret,
			`"postgres://me:` + secret + `@db/x"`,
			"me:" + secret + "@db/x",
			"host=/run/postgresql password=" + secret,
			"db/x?password=" + secret,
		},
		"percent-encode the password": {
			"postgres://me:a@" + secret + "@db/x",
			"postgres://me%3A" + secret + "@db/x",
			"postgres://me:12/" + secret + "@db/x",
			"postgres://me:%zz" + secret + "@db/x",
			"postgres://me:" + secret + "/x",
			"postgres://db?password=" + secret + "@x",
			"postgres://me:" + secret + "@db/x?sslmode=maybe",
			"postgres://db/x&password=" + secret,
			"postgres://db/x;password=" + secret,
			"postgres://db/x&pasword=" + secret,
			"postgres://db/x password=" + secret,
			"postgres://db/x%3Fpassword=" + secret,
			"postgres://db;password=" + secret,
			"postgres://db,other&password=" + secret + "/x",
			"postgres://db/x?user=me;password=" + secret,
			"postgres://db/x?user=me%3Bpassword%3D" + secret,
			"postgres://db/x?sslmode=verify-full&sslrootcert=a%26password%3D" + secret,
		},
		"failover option": {"postgres://db/x?failover=" + secret},
		"sse must be":     {"s3://bucket?sse=" + secret, "s3://bucket?sse=AES256&kms_key_id=a"},
		"names this file": {"postgres://me:" + secret + "@db/x?sslmode=verify-full&sslrootcert=/no/such.pem"},
		"CONSUL_HTTP_TOKEN": {
			"consul://:" + secret + "@agent/x", "consul://agent/x?token=" + secret, "consul://agent:" + secret,
			"consul://agent/a//b", "consul://agent/../b", "consul://agent/a#b",
			"consul://agent/x&token=" + secret, "consul://agent;token=" + secret, "consul://agent/x?datacenter=a?token=" + secret,
		},
		"azblob://account/container/prefix": {
			"azblob://portplan", "azblob://portplan.blob.core.windows.net/ledgers", "azblob://portplan/Ledgers",
			"azblob://portplan/ledgers?sig=" + secret, "azblob://portplan:" + secret + "@ledgers", "azblob://portplan/ledgers;AccountKey=" + secret,
		},
		"gs://bucket/prefix": {"gs://", "gs://Bucket", "gs://host:4443/bucket", "gs://me:" + secret + "@bucket", "gs://bucket?access_token=" + secret},
		"s3://bucket/prefix": {"s3://", "s3://bucket/x&secret_key=" + secret, "s3://id:12/" + secret + "@bucket", "s3://host:9000/bucket", "s3://bucket/%zz" + secret},
	} {
		for _, location := range locations {
			if dial.IsFile(location) {
				t.Errorf("%q is taken for a file", location)
			}
			_, err := storetest.TryOpen(t, settings(location))
			storetest.ExpectRefusal(t, err, advice)
		}
	}
}

func TestASecretInTheWrongVariableIsNotShown(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\n" + secret
	for location, mistakes := range map[string][][]string{
		"consul:///ports": {
			{"CONSUL_HTTP_ADDR=http://user:" + secret + "@127.0.0.1:1"},
			{"CONSUL_HTTP_ADDR=user:a/" + secret + "@127.0.0.1:1"},
			{"CONSUL_HTTP_ADDR=" + secret + "@127.0.0.1:1"},
			{"CONSUL_HTTP_ADDR=127.0.0.1:1?token=" + secret},
			{"CONSUL_HTTP_TOKEN_FILE=" + secret},
			{"CONSUL_CLIENT_CERT=" + os.DevNull, "CONSUL_CLIENT_KEY=" + key},
		},
		"postgres://": {
			{"PGHOST=me:" + secret + "@127.0.0.1"},
			{"PGDATABASE=postgres://me:" + secret + "@127.0.0.1/ports"},
			{"PGDATABASE=dbname=ports password=" + secret},
			{"PGSSLMODE=require", "PGSSLCERT=" + os.DevNull, "PGSSLKEY=" + key},
		},
		testbed.AzureLedgers: {
			{"AZURE_STORAGE_CONNECTION_STRING=" + secret},
			{"AZURE_STORAGE_CONNECTION_STRING=AccountName=portplan;AccountKey=!" + secret + ";BlobEndpoint=http://127.0.0.1:1"},
			testbed.AzureEnv("http://me:" + secret + "@127.0.0.1:1"),
			{"ARM_ACCESS_KEY=!" + secret, "AZURE_STORAGE_CONNECTION_STRING="},
			{"ARM_SAS_TOKEN=" + secret, "AZURE_STORAGE_CONNECTION_STRING="},
			{"ARM_CLIENT_SECRET_FILE_PATH=" + secret, "AZURE_STORAGE_CONNECTION_STRING="},
			{"ARM_ENVIRONMENT=" + secret},
		},
		testbed.GCSLedgers: {
			{"STORAGE_EMULATOR_HOST=me:" + secret + "@127.0.0.1:1"},
			{"GOOGLE_CREDENTIALS=" + secret, "GOOGLE_OAUTH_ACCESS_TOKEN="},
			{`GOOGLE_APPLICATION_CREDENTIALS={"private_key": "` + secret, "GOOGLE_OAUTH_ACCESS_TOKEN="},
		},
		"s3://bucket": {
			{"AWS_ENDPOINT_URL_S3=http://id:" + secret + "@127.0.0.1:1"},
			{"AWS_ENDPOINT_URL_S3=http://id:a/" + secret + "@127.0.0.1:1"},
		},
	} {
		for _, mistake := range mistakes {
			_, err := storetest.TryOpen(t, append(settings(location), mistake...))
			storetest.ExpectRefusal(t, err, mistake[0][:2])
		}
	}
}
