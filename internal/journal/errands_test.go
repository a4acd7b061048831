package journal

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// faraway is a store whose every request takes a second.
type faraway struct{ store.Store }

func (f faraway) String() string { return "far://away" }

func (f faraway) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	time.Sleep(time.Second)
	return f.Store.Get(ctx, key)
}

func (f faraway) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	time.Sleep(time.Second)
	return f.Store.Put(ctx, key, value, expected)
}

func (f faraway) Delete(ctx context.Context, key string) error {
	time.Sleep(time.Second)
	return f.Store.Delete(ctx, key)
}

// tenMore commits as Terraform's ten calls at a time do.
func tenMore(t *testing.T, j *Journal, n int) {
	t.Helper()
	record(t, j, Batch{Changes: services(10*n, 10*n+10), History: entries(10*n, 10*n+10)})
}

// expectWhole checks, once the background is done, that a new reader finds all
// that tenMore wrote, and that the store holds only what the writer knows of.
func expectWhole(t *testing.T, s *spy, writer *Journal, commits int) {
	t.Helper()
	time.Sleep(time.Hour)
	reader := open(s)
	if !equal(mustSync(t, reader), services(0, 10*commits)) || len(mustReadHistory(t, reader)) != 10*commits {
		t.Error("records or history were lost")
	}
	left := maps.Clone(s.keys)
	for _, name := range slices.Concat(reader.seen.chunkNames(), writer.spare, []string{headName}) {
		delete(left, reader.folder.prefix+name)
	}
	if len(left) > 0 {
		t.Errorf("these were left behind: %v", left)
	}
}

func TestEachCommitOfARunTakesOneRoundTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const commits = 2*maxStreak + 1
		s := newSpy(t)
		j := open(faraway{s})
		for n := range commits {
			began := time.Now()
			tenMore(t, j, n)
			if took := time.Since(began); took != time.Second {
				t.Errorf("commit %d took %s", n, took)
			}
		}
		expectWhole(t, s, j, commits)
	})
}

func TestARivalMaySweepWhatAnErrandWrote(t *testing.T) {
	for _, syncsFirst := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s := newSpy(t)
			j, n := open(faraway{s}), 0
			for ; j.compacted == nil; n++ {
				tenMore(t, j, n)
			}
			rival := open(s)
			for range sweepInterval {
				set(t, rival, service(0))
			}
			if syncsFirst {
				mustSync(t, j)
			}
			tenMore(t, j, n)
			expectWhole(t, s, j, n+1)
		})
	}
}

func TestAWriterOnARunGivesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := open(faraway{newSpy(t)})
		if _, _, err := j.folder.put(t.Context(), waitingName, []byte("rival"), ""); err != nil {
			t.Fatal(err)
		}
		for n := range maxStreak {
			set(t, j, service(n))
		}
		began := time.Now()
		set(t, j, service(maxStreak))
		if took := time.Since(began); took < j.folder.patience.courtesy {
			t.Errorf("the next commit took only %s", took)
		}
	})
}
