package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestOnEachStore has many parts, so that each server starts once.
func TestOnEachStore(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, server *testbed.Store) {
		storetest.Run(t, func(t *testing.T) storetest.Connect {
			env := server.NewLedger(t)
			return func() store.Store { return storetest.Open(t, env) }
		})
		if isFile := store.IsFile(storetest.Open(t, server.NewLedger(t))); isFile != (server.Address == "") {
			t.Errorf("IsFile gave %t", isFile)
		}
		if server.Address == "" {
			return
		}
		for name, test := range map[string]func(*testing.T, *testbed.Store){
			"read-only credentials":  testReader,
			"refused credentials":    testStranger,
			"a place that is not":    testWrongPlace,
			"a server that is down":  testDown,
			"a reply that gets lost": testLostReply,
			"one request each":       testOneRequestEach,
		} {
			t.Run(name, func(t *testing.T) { test(t, server) })
		}
	})
}

// credentialsAdvice is what each store's refusal must point to.
var credentialsAdvice = map[string]string{
	"postgres": "PGPASSWORD", "consul": "CONSUL_HTTP_TOKEN", "s3": "AWS credentials", "azblob": "Azure credentials", "gs": "Google credentials",
}

// writeRight is what each store's reader lacks.
var writeRight = map[string]string{
	"postgres": "INSERT", "consul": "write on the store's key_prefix", "s3": "s3:PutObject",
	"azblob": "Storage Blob Data Contributor", "gs": "roles/storage.objectUser",
}

func testReader(t *testing.T, server *testbed.Store) {
	env := server.NewLedger(t)
	reader := storetest.Open(t, slices.Concat(env, server.Reader))
	if err := storetest.Read(t, reader); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("reading an unused store gave %v", err)
	}
	storetest.ExpectReadOnly(t, storetest.Write(t, reader), writeRight[server.Name])

	if err := errors.Join(storetest.Write(t, storetest.Open(t, env)), storetest.Read(t, reader)); err != nil {
		t.Error(err)
	}
	storetest.ExpectReadOnly(t, storetest.Write(t, reader), writeRight[server.Name])
	storetest.ExpectReadOnly(t, reader.Delete(t.Context(), "a"), writeRight[server.Name])
	if keys, err := reader.List(t.Context(), ""); err != nil || len(keys) != 1 {
		t.Errorf("listed %q, %v", keys, err)
	}
}

func testStranger(t *testing.T, server *testbed.Store) {
	s := storetest.Open(t, slices.Concat(server.NewLedger(t), server.Stranger))
	storetest.ExpectRefusal(t, storetest.Read(t, s), credentialsAdvice[server.Name])
	storetest.ExpectRefusal(t, storetest.Write(t, s), credentialsAdvice[server.Name])
	if err := storetest.Write(t, s); errors.Is(err, store.ErrReadOnly) {
		t.Errorf("a stranger was taken for a reader: %v", err)
	}
}

func testWrongPlace(t *testing.T, server *testbed.Store) {
	wrong := map[string]struct {
		env  []string
		want string
	}{
		"postgres": {[]string{"PORTPLAN_STORE=postgres://" + server.Address + "/missing"}, "does not exist"},
		"consul":   {[]string{"PORTPLAN_STORE=consul://" + server.Address + "/not-in-the-policy"}, "key_prefix"},
		"s3":       {[]string{"PORTPLAN_STORE=s3://missing", "AWS_ACCESS_KEY_ID=admin"}, "the bucket does not exist"},
		"azblob":   {[]string{"PORTPLAN_STORE=" + testbed.AzureLedgers + "-missing"}, "the container does not exist"},
		"gs":       {[]string{"PORTPLAN_STORE=gs://missing"}, "the bucket does not exist"},
	}[server.Name]
	s := storetest.Open(t, slices.Concat(server.NewLedger(t), wrong.env))
	storetest.ExpectRefusal(t, storetest.Read(t, s), wrong.want)
	_, err := s.List(t.Context(), "")
	storetest.ExpectRefusal(t, err, wrong.want)
}

func testDown(t *testing.T, server *testbed.Store) {
	proxy := server.NewProxy(t)
	s := storetest.Open(t, proxy.Route(server.NewLedger(t)))
	proxy.Stop()
	storetest.ExpectOutage(t, storetest.Read(t, s), "connection refused", "check that the server is up")
	storetest.ExpectOutage(t, storetest.Write(t, s), "connection refused")
}

func testOneRequestEach(t *testing.T, server *testbed.Store) {
	proxy := server.NewProxy(t)
	s := storetest.Open(t, proxy.Route(server.NewLedger(t)))
	if err := storetest.Write(t, s); err != nil {
		t.Fatal(err)
	}
	proxy.Count()
	_, version, err := s.Get(t.Context(), "pool/head")
	if err == nil {
		_, err = s.Put(t.Context(), "pool/head", []byte("next"), version)
	}
	if requests, writes := proxy.Count(); err != nil || requests != 2 || writes != 1 {
		t.Errorf("a read and a write made %d requests, %d of them writes, and gave %v", requests, writes, err)
	}
}

// testLostReply shows that no library sends a write again, and then reports
// the one that landed as a conflict.
func testLostReply(t *testing.T, server *testbed.Store) {
	proxy := server.NewProxy(t)
	s := storetest.Open(t, proxy.Route(server.NewLedger(t)))
	if _, err := s.Put(t.Context(), "set-up", []byte("done"), ""); err != nil {
		t.Fatal(err)
	}
	proxy.Count()
	proxy.Inject(func(isWrite bool) testbed.Fault { return testbed.Fault{DropReply: isWrite} })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // Retries need a deadline.
	defer cancel()
	_, err := s.Put(ctx, "pool/head", []byte("value"), "")
	storetest.ExpectOutage(t, err)
	if _, writes := proxy.Count(); writes != 1 {
		t.Errorf("sent %d writes, want 1", writes)
	}
	if err := storetest.Read(t, s); err != nil {
		t.Errorf("the write did not land: %v", err)
	}
}
