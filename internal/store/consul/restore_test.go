package consul_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func runConsul(t *testing.T, agent testbed.Consul, args ...string) {
	t.Helper()
	if output, err := testbed.ConsulCommand(t, agent.HTTP, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func rewriteKey(t *testing.T, s store.Store) store.Version {
	t.Helper()
	_, version, _ := s.Get(t.Context(), "key") // A key that is missing has the zero version.
	version, err := s.Put(t.Context(), "key", []byte("after "+version), version)
	if err != nil {
		t.Fatal(err)
	}
	return version
}

func TestRestores(t *testing.T) {
	t.Parallel()
	agent := testbed.StartConsul(t)
	open := func(prefix string) store.Store {
		return storetest.Open(t, []string{"PORTPLAN_STORE=consul://" + agent.HTTP + "/" + prefix})
	}
	expectEvidence := func(t *testing.T, s store.Store, want bool) {
		t.Helper()
		if _, version, err := s.Get(t.Context(), "key"); err != nil || (s.Restored(version).Evidence != "") != want {
			t.Errorf("got %q, %v", s.Restored(version).Evidence, err)
		}
	}

	t.Run("a key from 0.1.0 is no evidence, and one written over ours is", func(t *testing.T) {
		s := open("old")
		runConsul(t, agent, "kv", "put", "old/key", "with no marker")
		expectEvidence(t, s, false)
		rewriteKey(t, s)
		runConsul(t, agent, "kv", "put", "old/key", "from a backup")
		expectEvidence(t, s, true)
		rewriteKey(t, s)
		expectEvidence(t, s, false)
	})

	// The lost cluster may have given the old value any index, such as this one.
	t.Run("a repeated index is another version", func(t *testing.T) {
		s := open("repeated")
		_, oldTag, _ := strings.Cut(string(rewriteKey(t, s)), " ")
		newIndex, _, _ := strings.Cut(string(rewriteKey(t, s)), " ")
		if _, err := s.Put(t.Context(), "key", []byte("stale"), store.Version(newIndex+" "+oldTag)); !errors.Is(err, store.ErrConflict) {
			t.Errorf("got %v, want a conflict", err)
		}
	})

	t.Run("a snapshot leaves no evidence, and refuses a later version", func(t *testing.T) {
		s, snapshot := open("snapshot"), filepath.Join(t.TempDir(), "snapshot")
		rewriteKey(t, s)
		runConsul(t, agent, "snapshot", "save", snapshot)
		lost := rewriteKey(t, s)
		runConsul(t, agent, "snapshot", "restore", snapshot)
		expectEvidence(t, s, false)
		if _, err := s.Put(t.Context(), "key", []byte("stale"), lost); !errors.Is(err, store.ErrConflict) {
			t.Errorf("got %v, want a conflict", err)
		}
	})
}
