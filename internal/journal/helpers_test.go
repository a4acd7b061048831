package journal

import (
	"context"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
)

// spy is a real store whose requests a test can count and interfere with.
type spy struct {
	store.Store
	// onGet runs before each Get, and onPut in place of each Put, if set.
	onGet func(key string)
	onPut putHook

	mutex                      sync.Mutex
	keys                       map[string]bool
	gets, puts, deletes, bytes int
}

type putHook func(key string, put func() (store.Version, error)) (store.Version, error)

func newSpy(t testing.TB) *spy {
	t.Helper()
	return spyOn(storetest.Open(t, []string{"PORTPLAN_STORE=" + filepath.Join(t.TempDir(), "portplan.db")}))
}

func spyOn(s store.Store) *spy { return &spy{Store: s, keys: map[string]bool{}} }

func (s *spy) note(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

func (s *spy) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	s.note(func() { s.gets++ })
	if s.onGet != nil {
		s.onGet(key)
	}
	return s.Store.Get(ctx, key)
}

func (s *spy) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	var onPut putHook
	s.note(func() { s.puts, s.bytes, onPut = s.puts+1, s.bytes+len(value), s.onPut })
	put := func() (store.Version, error) {
		version, err := s.Store.Put(context.WithoutCancel(ctx), key, value, expected)
		s.note(func() { s.keys[key] = s.keys[key] || err == nil })
		return version, err
	}
	if onPut != nil {
		return onPut(key, put)
	}
	return put()
}

func (s *spy) Delete(ctx context.Context, key string) error {
	s.note(func() {
		s.deletes++
		delete(s.keys, key)
	})
	return s.Store.Delete(ctx, key)
}

// loseNextReply lets the next write of the head land, calls meanwhile, and fails.
func (s *spy) loseNextReply(meanwhile func()) {
	s.onPut = func(key string, put func() (store.Version, error)) (store.Version, error) {
		version, err := put()
		if !isHead(key) {
			return version, err
		}
		s.note(func() { s.onPut = nil })
		meanwhile()
		return "", store.ErrUnavailable
	}
}

func isHead(key string) bool { return strings.HasSuffix(key, "/"+headName) }

// open returns a journal that retries without delay.
func open(s store.Store) *Journal {
	j := Open(s, "pool")
	j.folder.patience.pause = time.Microsecond
	return j
}

// set commits changes, whatever others have done.
func set(t testing.TB, j *Journal, changes Changes) {
	t.Helper()
	record(t, j, Batch{Changes: changes})
}

func mustSync(t testing.TB, j *Journal) Changes {
	t.Helper()
	news, err := j.Sync(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return news
}

// apply returns records after changes.
func apply(records, changes Changes) Changes {
	after := Changes{}
	maps.Copy(after, records)
	for key, value := range changes {
		after[key] = value
		if value == nil {
			delete(after, key)
		}
	}
	return after
}

func equal(a, b Changes) bool {
	return maps.EqualFunc(a, b, func(a, b []byte) bool { return (a == nil) == (b == nil) && string(a) == string(b) })
}

// noise returns bytes that do not compress.
func noise(seed byte, size int) []byte {
	value := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(value) // It never fails.
	return value
}
