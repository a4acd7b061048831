package journal

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// load returns a new run's journal, which has read the pool.
func load(t *testing.T, env []string) *Journal {
	t.Helper()
	j := Open(storetest.Open(t, env), "pool")
	mustSync(t, j)
	return j
}

const failover = "PostgreSQL has moved from timeline 1 to 2"

func expectRestored(t *testing.T, j *Journal, want string) {
	t.Helper()
	if got := j.Restored(); (got.Evidence == "") != (want == "") || !strings.Contains(got.Evidence, want) || got.Failover != (want == failover) {
		t.Errorf("Restored() = %+v, want %q", got, want)
	}
}

// commitAfterRestore commits with a journal that has not read the pool since
// it went back, and returns the news and the evidence that made it prepare again.
func commitAfterRestore(t *testing.T, j *Journal) (news Changes, restored string) {
	t.Helper()
	err := j.Update(t.Context(), func(latest Changes) Batch {
		news, restored = latest, j.Restored().Evidence
		return Batch{Changes: Changes{"closed": {1}}}
	})
	if err != nil || news == nil {
		t.Fatalf("the commit gave %v, with the news %q", err, news)
	}
	expectRestored(t, j, "")
	return news, restored
}

func testBackupAndRestore(t *testing.T, server *testbed.Store) {
	env := server.NewLedger(t)
	running := load(t, env)
	set(t, running, services(0, 100))
	backup := server.BackUp(t, env)
	// Another run commits: on a distant store a run's second commit deletes in the
	// background, which would race with the restore.
	set(t, load(t, env), services(100, 200))
	mustSync(t, running)
	expectRestored(t, load(t, env), "")

	backup.Restore(t)
	reader := load(t, slices.Concat(env, server.Reader))
	if noticed := reader.Restored().Evidence != ""; noticed != server.NoticesRestore {
		t.Errorf("Restored() = %q", reader.Restored().Evidence)
	}
	news, restored := commitAfterRestore(t, running)
	if !equal(apply(services(0, 200), news), services(0, 100)) || restored != reader.Restored().Evidence {
		t.Errorf("the running writer got news of %d records, and the evidence %q", len(news), restored)
	}
	expectRestored(t, load(t, env), "")
}

func withOption(env []string, option string) []string {
	return slices.Concat(env, []string{env[0] + "?" + option})
}

func TestPostgresEvidence(t *testing.T) {
	t.Parallel()
	server := testbed.StartPostgres(t)
	pooled := server.StartPgBouncer(t)
	lagging, idle, lossless, doubtful := pooled.NewLedger(t), server.NewLedger(t), server.NewLedger(t), server.NewLedger(t)
	for _, env := range [][]string{lagging, idle, lossless, doubtful} {
		set(t, load(t, env), service(0))
	}
	laggingRun, idleRun, losslessRun := load(t, lagging), load(t, idle), load(t, withOption(lossless, "failover=lossless"))
	cluster := idleRun.Cluster()

	server.Administer(t, idle, "VACUUM FULL", "REINDEX TABLE portplan.entries")
	server.Restart(t)
	expectRestored(t, load(t, idle), "")
	if err := idleRun.Commit(t.Context(), service(1)); err != nil {
		t.Errorf("a commit after a restart gave %v", err)
	}

	// This commit reaches the replica, and its reply is lost in the failover.
	unanswered := spyOn(storetest.Open(t, doubtful))
	doubtfulRun := Open(unanswered, "pool")
	mustSync(t, doubtfulRun)
	unanswered.loseNextReply(func() {
		replica := server.NewReplica(t)
		set(t, laggingRun, service(1))
		replica.FailOver(t)
	})
	set(t, doubtfulRun, service(1))

	standby := server.NewReplica(t).StartStandby(t, idle)
	for _, env := range [][]string{idle, slices.Concat(lagging, server.Reader), standby} {
		expectRestored(t, load(t, env), failover)
	}
	storetest.ExpectReadOnly(t, load(t, standby).Commit(t.Context(), service(2)), "use the primary")

	for run, lost := range map[*Journal]int{laggingRun: 1, idleRun: 0, losslessRun: 0, doubtfulRun: 0} {
		if news, restored := commitAfterRestore(t, run); len(news) != lost || !strings.Contains(restored, failover) {
			t.Errorf("got the news %q and the evidence %q, want %d lost", news, restored, lost)
		}
	}
	expectRestored(t, load(t, idle), "")

	// Even a pool, or a table, that has not reached the standby tells who answered.
	if cluster == "" {
		t.Error("a load did not tell the cluster")
	}
	unwritten := Open(storetest.Open(t, standby), "unwritten")
	mustSync(t, unwritten)
	for j, isStandby := range map[*Journal]bool{load(t, idle): false, load(t, server.NewLedger(t)): false, load(t, standby): true, unwritten: true} {
		if j.Cluster() != cluster || j.Standby() != isStandby {
			t.Errorf("got cluster %q and standby %t, want %q and %t", j.Cluster(), j.Standby(), cluster, isStandby)
		}
	}

	server.BackUp(t, lossless).Restore(t)
	expectRestored(t, load(t, withOption(lossless, "failover=lossless")), "dump and restore")
}

func TestAReadOnlyJournalGoesOnReading(t *testing.T) {
	s := newSpy(t)
	writer, reader := open(s.Store), open(s)
	set(t, writer, service(0))
	mustSync(t, reader)
	s.onPut = func(string, func() (store.Version, error)) (store.Version, error) { return "", store.ErrReadOnly }
	for _, changes := range []Changes{service(1), services(1, 100)} {
		err := reader.Update(t.Context(), func(Changes) Batch { return Batch{Changes: changes, History: entries(0, 1)} })
		storetest.ExpectReadOnly(t, err, `pool "pool"`)
	}
	set(t, writer, service(2))
	if news := mustSync(t, reader); !equal(news, service(2)) {
		t.Errorf("got %q", news)
	}
}

func TestAWriteThatLandedIsNotCalledReadOnly(t *testing.T) {
	s := newSpy(t)
	s.loseNextReply(func() {
		s.onPut = func(string, func() (store.Version, error)) (store.Version, error) { return "", store.ErrReadOnly }
	})
	if err := open(s).Commit(t.Context(), service(0)); errors.Is(err, store.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
}
