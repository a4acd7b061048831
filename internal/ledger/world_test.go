package ledger_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// world is a ledger file. It must live in a bubble of package synctest, where waiting takes no time.
type world struct {
	t    tester
	file store.Store
	// stores counts those that have been made.
	stores int
	// skew is how far the runs' clocks are off.
	skew time.Duration
	// choose picks which of several resources Terraform calls next.
	choose   func(count int) int
	platform *workspace
	// defaultFile is the store that counts as the default one, if any.
	defaultFile string
}

func inOrder(int) int         { return 0 }
func backwards(count int) int { return count - 1 }

// newWorld applies a pool from the workspace "platform".
func newWorld(t tester, definition spec) *world {
	t.Helper()
	w := &world{t: t, choose: inOrder}
	w.file = w.newStore()
	w.platform = w.workspace("platform").deliver(definition)
	return w
}

func (w *world) newStore() store.Store {
	folder, err := os.MkdirTemp("", "ledger")
	w.check(err)
	file, err := sqlite.Open(filepath.Join(folder, "ledger.db"))
	w.check(err)
	w.t.Cleanup(func() {
		file.Close()
		os.RemoveAll(folder)
	})
	w.stores++
	return placed{file, fmt.Sprint("/ledgers/", w.stores)}
}

// placed gives a store the same address in every run of a test, since stamps have a short hash of it.
type placed struct {
	store.Store
	address string
}

func (p placed) String() string { return p.address }

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) now() time.Time { return time.Now().Add(w.skew) }

func (w *world) wait(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func (w *world) workspace(name string, specs ...spec) *workspace {
	return (&workspace{world: w, name: name, store: w.file, state: state{}}).set(specs...)
}

// copy returns a workspace with the same configuration and state, such as another branch.
func (ws *workspace) copy() *workspace {
	copied := *ws
	copied.state = maps.Clone(ws.state)
	copied.config = maps.Clone(ws.config)
	return &copied
}

func (ws *workspace) using(s store.Store) *workspace {
	ws.store = s
	return ws
}

func (ws *workspace) set(specs ...spec) *workspace {
	ws.config = map[string]spec{}
	for _, s := range specs {
		ws.config[s.Address] = s
	}
	return ws
}

// deliver plans and applies a configuration, which must succeed.
func (ws *workspace) deliver(specs ...spec) *workspace {
	ws.t.Helper()
	ws.set(specs...).plan().apply().ok()
	return ws
}

func (ws *workspace) options(f flags) ledger.Options {
	return ledger.Options{Workspace: ws.name, Repair: f.repair, Now: ws.now, DefaultFile: ws.defaultFile, Describe: describe}
}

// run starts a run, a second after the last.
func (ws *workspace) run(f flags) *ledger.Run {
	ws.wait(time.Second)
	if f.readOnly {
		return ledger.NewRun(readOnly{ws.store}, ws.options(f))
	}
	return ledger.NewRun(ws.store, ws.options(f))
}

// operator starts a run of the portplan command.
func (w *world) operator() *ledger.Run { return w.workspace("operator").run(flags{}) }

// readOnly is a store seen through credentials that may not write.
type readOnly struct{ store.Store }

func (readOnly) Put(context.Context, string, []byte, store.Version) (store.Version, error) {
	return "", store.ErrReadOnly
}

func (readOnly) Delete(context.Context, string) error { return store.ErrReadOnly }

// backup returns every value in the store.
func (w *world) backup() map[string]string {
	keys, err := w.file.List(context.Background(), "")
	w.check(err)
	values := map[string]string{}
	for _, key := range keys {
		value, _, err := w.file.Get(context.Background(), key)
		w.check(err)
		values[key] = string(value)
	}
	return values
}

// restore takes the store back to a backup. With nil, the ledger is lost.
func (w *world) restore(backup map[string]string) {
	for key := range w.backup() {
		w.check(w.file.Delete(context.Background(), key))
	}
	w.fill(w.file, backup)
}

// clone returns another store with a copy of the ledger.
func (w *world) clone() store.Store {
	copied := w.newStore()
	w.fill(copied, w.backup())
	return copied
}

func (w *world) fill(s store.Store, values map[string]string) {
	for key, value := range values {
		_, err := s.Put(context.Background(), key, []byte(value), "")
		w.check(err)
	}
}

// records returns a pool's raw records whose keys have a prefix, by the rest of the key.
func (w *world) records(prefix string) map[string]json.RawMessage {
	all, err := journal.Open(w.file, poolName).Sync(context.Background())
	w.check(err)
	records := map[string]json.RawMessage{}
	for key, value := range all {
		if rest, found := strings.CutPrefix(key, prefix); found {
			records[rest] = value
		}
	}
	return records
}

// edit changes raw records, as another release might.
func (w *world) edit(changes journal.Changes) {
	j := journal.Open(w.file, poolName)
	_, err := j.Sync(context.Background())
	w.check(err)
	w.check(j.Update(context.Background(), func(journal.Changes) journal.Batch { return journal.Batch{Changes: changes} }))
}

func (w *world) snapshot(pool string) *ledger.Snapshot {
	w.t.Helper()
	options := w.platform.options(flags{})
	options.ReadOnly = true
	snapshot, problems := ledger.NewRun(w.file, options).Snapshot(context.Background(), pool)
	w.outcome(problems).ok()
	return snapshot
}

func (w *world) expect(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// expectClaims takes each claim of the pool as "name:ports", by name.
func (w *world) expectClaims(want ...string) {
	w.t.Helper()
	w.expectClaimsIn(poolName, want...)
}

func (w *world) expectClaimsIn(pool string, want ...string) {
	w.t.Helper()
	var got []string
	for _, claim := range w.snapshot(pool).Claims {
		if claim.Kind != ledger.Pool {
			got = append(got, claim.Name+":"+claim.Numbers().String())
		}
	}
	slices.Sort(got)
	w.expect("the claims", got, want)
}

func (w *world) expectClosed(closed bool) {
	w.t.Helper()
	closure := w.snapshot(poolName).Closure
	w.expect(fmt.Sprintf("closed (%v)", closure), closure != nil, closed)
}

// outcome is what a plan, an apply or a command reported.
type outcome struct {
	t        tester
	problems problem.List
}

func (w *world) outcome(problems problem.List) *outcome { return &outcome{w.t, problems} }

func (o *outcome) note(problems problem.List) bool {
	shared.Lock()
	defer shared.Unlock()
	o.problems.Add(problems)
	return !problems.Failed()
}

func (o *outcome) summaries() []string {
	var summaries []string
	for _, p := range o.problems {
		summaries = append(summaries, p.Summary)
	}
	return summaries
}

func (o *outcome) says(phrase string) bool { return strings.Contains(fmt.Sprint(o.problems), phrase) }

func (o *outcome) ok() {
	o.t.Helper()
	if o.problems.Failed() {
		o.t.Fatalf("it failed: %v", o.problems)
	}
}

func (o *outcome) quiet() {
	o.t.Helper()
	if len(o.problems) > 0 {
		o.t.Fatalf("it reported %v", o.problems)
	}
}

func (o *outcome) warns(phrases ...string) {
	o.t.Helper()
	o.ok()
	o.mentions(phrases)
}

func (o *outcome) fails(phrases ...string) {
	o.t.Helper()
	if !o.problems.Failed() {
		o.t.Fatalf("it should fail, and reported %v", o.problems)
	}
	o.mentions(phrases)
}

func (o *outcome) mentions(phrases []string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if !o.says(phrase) {
			o.t.Fatalf("%q is not in %v", phrase, o.problems)
		}
	}
}

// shows takes each planned app as "name:ports", by address.
func (p *savedPlan) shows(want ...string) *savedPlan {
	p.t.Helper()
	p.ok()
	var got []string
	for _, c := range p.changes {
		if c.next != nil && c.next.Kind != ledger.Pool {
			got = append(got, c.next.Name+":"+c.planned.Numbers().String())
		}
	}
	p.workspace.expect("the plan", got, want)
	return p
}

// rules is a table of rules, each with a test that fails without it.
type rules map[string]func(w *world)

// run gives each test the pool "nodes", with the ports 100-109.
func (all rules) run(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { all[name](newWorld(t, pool(poolName, "100-109"))) })
		})
	}
}

func (w *world) context() context.Context { return context.Background() }

// putBack makes the pool's records what they were.
func (w *world) putBack(records map[string]json.RawMessage) {
	changes := journal.Changes{}
	for key := range w.records("") {
		changes[key] = nil
	}
	for key, value := range records {
		changes[key] = value
	}
	w.edit(changes)
}

func (w *world) history() []ledger.Event {
	w.t.Helper()
	events, problems := w.operator().History(w.context(), poolName)
	w.outcome(problems).ok()
	return events
}
