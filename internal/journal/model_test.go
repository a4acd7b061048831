package journal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// anyChanges has values that fit the tail, overflow it, and fill several chunks.
var anyChanges = rapid.MapOfN(
	rapid.SampledFrom([]string{"", "a", "b", "c", "d", "e", "f", "g", "h\n\x00", "é"}),
	rapid.Custom(func(t *rapid.T) []byte {
		size := rapid.SampledFrom([]int{-1, -1, -1, 0, 1, 200, 200, 9_000, 20_000, 40_000, 280_000}).Draw(t, "size")
		if size < 0 {
			return nil
		}
		return noise(rapid.ByteMax(2).Draw(t, "seed"), size)
	}), 1, 3)

// anyEntry may fit the head, overflow it, or fill a page.
var anyEntry = rapid.Custom(func(t *rapid.T) []byte {
	return noise(rapid.Byte().Draw(t, "seed"), rapid.SampledFrom([]int{0, 200, 200, 200, 20_000, 140_000}).Draw(t, "size"))
})

// model is a plain map, and what each of several writers should know of it.
type model struct {
	store   *spy
	distant bool
	records Changes
	history [][]byte
	commits int
	writers []*modelWriter
}

type modelWriter struct {
	journal *Journal
	records Changes
	commits int
}

func TestJournalActsAsAMapWithAVersion(t *testing.T) {
	t.Parallel()
	file := newSpy(t).Store
	pools := 0
	rapid.Check(t, func(t *rapid.T) {
		pools++
		m := &model{store: spyOn(file), distant: rapid.Bool().Draw(t, "distant")}
		for range 3 {
			j := open(m.store)
			j.folder.prefix = folderName(fmt.Sprint(pools))
			j.distant = m.distant
			m.writers = append(m.writers, &modelWriter{journal: j})
		}
		t.Repeat(map[string]func(*rapid.T){"sync": m.sync, "commit": m.commit, "update": m.update, "history": m.readHistory, "": m.checkKeys})
	})
}

func (m *model) anyWriter(t *rapid.T) *modelWriter {
	return m.writers[rapid.IntRange(0, len(m.writers)-1).Draw(t, "writer")]
}

func (m *model) sync(t *rapid.T) {
	w, puts := m.anyWriter(t), m.store.puts
	news, err := w.journal.Sync(t.Context())
	if err != nil || m.store.puts != puts {
		t.Fatalf("Sync gave %v, and wrote %d times", err, m.store.puts-puts)
	}
	m.learn(t, w, news)
}

// learn checks that news is all that the writer lacks, and no more.
func (m *model) learn(t *rapid.T, w *modelWriter, news Changes) {
	for key, value := range news {
		if equal(Changes{key: value}, Changes{key: w.records[key]}) {
			t.Fatalf("%q is no news", key)
		}
	}
	w.records, w.commits = apply(w.records, news), m.commits
	if !equal(w.records, m.records) {
		t.Fatalf("news of %q leaves the writer with the wrong records", slices.Sorted(maps.Keys(news)))
	}
}

func (m *model) commit(t *rapid.T) {
	w, changes := m.anyWriter(t), anyChanges.Draw(t, "changes")
	late := m.injectFault(t)
	err := w.journal.Commit(t.Context(), changes)
	late()
	switch current := w.commits == m.commits; {
	case current && err == nil:
		m.record(w, changes)
	case current || !errors.Is(err, store.ErrConflict):
		t.Fatalf("Commit on top of commit %d of %d gave %v", w.commits, m.commits, err)
	}
}

func (m *model) update(t *rapid.T) {
	w, changes := m.anyWriter(t), anyChanges.Draw(t, "changes")
	history := rapid.SliceOfN(anyEntry, 0, 3).Draw(t, "history")
	late := m.injectFault(t)
	err := w.journal.Update(t.Context(), func(news Changes) Batch {
		if news != nil {
			if w.commits == m.commits {
				t.Fatal("a writer with no rival was told to prepare again")
			}
			m.learn(t, w, news)
		}
		return Batch{Changes: changes, History: history}
	})
	late()
	if err != nil || w.commits != m.commits {
		t.Fatalf("Update on top of commit %d of %d gave %v", w.commits, m.commits, err)
	}
	m.record(w, changes)
	m.history = append(m.history, history...)
}

func (m *model) readHistory(t *rapid.T) {
	got, err := m.anyWriter(t).journal.History(t.Context())
	if err != nil || !slices.EqualFunc(got, m.history, bytes.Equal) {
		t.Fatalf("got %d entries, %v; want %d", len(got), err, len(m.history))
	}
}

func (m *model) record(w *modelWriter, changes Changes) {
	m.records, m.commits = apply(m.records, changes), m.commits+1
	w.records, w.commits = m.records, m.commits
}

// injectFault may spoil the next write of the head. The function that it
// returns delivers a request that was held up.
func (m *model) injectFault(t *rapid.T) (late func()) {
	fault := rapid.SampledFrom([]string{"none", "none", "late request", "lost reply", "sent twice"}).Draw(t, "fault")
	held := func() (store.Version, error) { return "", nil }
	m.store.onPut = func(key string, put func() (store.Version, error)) (store.Version, error) {
		if !isHead(key) || fault == "none" {
			return put()
		}
		m.store.note(func() { m.store.onPut = nil })
		if fault == "late request" {
			held = put
			return "", store.ErrUnavailable
		}
		_, _ = put()
		if fault == "lost reply" {
			return "", store.ErrUnavailable
		}
		return put()
	}
	return func() { _, _ = held() }
}

// checkKeys finds chunks that were leaked, or deleted too soon.
func (m *model) checkKeys(t *rapid.T) {
	j := m.writers[0].journal
	latest, err := j.readHead(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]bool{}
	if m.commits > 0 {
		want[j.folder.prefix+headName] = true
	}
	for _, name := range latest.chunkNames() {
		want[j.folder.prefix+name] = true
	}
	var got map[string]bool
	m.store.note(func() { got = maps.Clone(m.store.keys) })
	if m.distant { // Errands leave chunks for a while.
		maps.DeleteFunc(got, func(key string, _ bool) bool { return !want[key] })
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the store has %v, want %v", got, want)
	}
}
