package gcs_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func openAt(t *testing.T, handler http.Handler) store.Store {
	t.Helper()
	return storetest.OpenBehind(t, handler, testbed.GCSEnv, testbed.GCSLedgers)
}

func TestOnTheEmulator(t *testing.T) {
	server := testbed.StartGCS(t, time.Hour)

	t.Run("STORAGE_EMULATOR_HOST needs no credentials", func(t *testing.T) {
		s := storetest.Open(t, append(server.NewLedger(t), "STORAGE_EMULATOR_HOST="+server.Emulator, "GOOGLE_OAUTH_ACCESS_TOKEN="))
		if err := errors.Join(storetest.Write(t, s), storetest.Read(t, s)); err != nil {
			t.Error(err)
		}
	})

	t.Run("a write that comes too soon is worth a long wait", func(t *testing.T) {
		s := storetest.Open(t, server.NewLedger(t))
		version, err := s.Put(t.Context(), "key", []byte("first"), "")
		if err == nil {
			_, err = s.Put(t.Context(), "key", []byte("second"), version)
		}
		if !errors.Is(err, store.ErrBusy) {
			t.Errorf("got %v", err)
		}
		if _, err := s.Put(t.Context(), "key", []byte("stale"), ""); !errors.Is(err, store.ErrConflict) {
			t.Errorf("a write that could never succeed gave %v", err)
		}
	})

	t.Run("only a copy is evidence of a restore", func(t *testing.T) {
		tomorrow := time.Now().Add(24 * time.Hour)
		modified, generation := []string{tomorrow.UTC().Format(http.TimeFormat)}, []string{strconv.FormatInt(tomorrow.UnixMicro(), 10)}
		for name, change := range map[string]http.Header{
			"untouched":           nil,
			"a new storage class": {"Last-Modified": modified},
			"a large generation":  {"X-Goog-Generation": generation},
			"a copy":              {"Last-Modified": modified, "X-Goog-Generation": generation},
		} {
			proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Address})
			proxy.ModifyResponse = func(answer *http.Response) error {
				maps.Copy(answer.Header, change)
				return nil
			}
			s := openAt(t, proxy)
			_, _, _ = s.Get(t.Context(), name) // It tells the server's time.
			_, writeErr := s.Put(t.Context(), name, []byte("value"), "")
			_, version, err := s.Get(t.Context(), name)
			if got := s.Restored(version).Evidence; errors.Join(writeErr, err) != nil || (got != "") != (name == "a copy") {
				t.Errorf("%s gave %q, %v, %v", name, got, writeErr, err)
			}
		}
	})
}

// The emulator never gives these answers of Google's.
func TestGooglesAnswers(t *testing.T) {
	answering := func(status int, code string) store.Store {
		return openAt(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery != "" {
				t.Error("a read took a second request")
			}
			w.WriteHeader(status)
			fmt.Fprintf(w, "<?xml version='1.0'?><Error><Code>%s</Code><Message>Short.</Message><Details>Long.</Details></Error>", code)
		}))
	}
	if err := storetest.Read(t, answering(http.StatusNotFound, "NoSuchKey")); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	storetest.ExpectRefusal(t, storetest.Read(t, answering(http.StatusForbidden, "AccessDenied")), "Short. Long.", "roles/storage.objectViewer")
	storetest.ExpectOutage(t, storetest.Read(t, answering(http.StatusRequestTimeout, "RequestTimeout")), "Short.")
}

func TestListingFollowsPages(t *testing.T) {
	s := openAt(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := map[string][2]string{"": {"a", "next"}, "next": {"b", ""}}[r.URL.Query().Get("pageToken")]
		fmt.Fprintf(w, `{"kind": "storage#objects", "items": [{"name": %q}], "nextPageToken": %q}`, page[0], page[1])
	}))
	if got, err := s.List(t.Context(), ""); err != nil || !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
