package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// goBack loses whatever the function applies.
func (w *world) goBack(lost func()) {
	backup := w.backup()
	lost()
	w.restore(backup)
}

// unstamped returns the workspace as release 0.1.0 would have left it.
func (ws *workspace) unstamped() *workspace {
	for key, i := range ws.state {
		bare := *i
		bare.Private = nil
		ws.state[key] = &bare
	}
	return ws
}

// as010 makes the ledger look as if release 0.1.0 had written it.
func (w *world) as010() { w.edit(journal.Changes{"identity": nil}) }

// failedOver is a store that has evidence of a restore until it is next written.
type failedOver struct {
	store.Store
	written *bool
}

func (f failedOver) Restored(store.Version) store.Loss {
	if *f.written {
		return store.Loss{}
	}
	return store.Loss{Evidence: "the database has failed over"}
}

func (f failedOver) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	*f.written = true
	return f.Store.Put(ctx, key, value, expected)
}

func TestEvidenceOfLoss(t *testing.T) {
	rules{
		"a missing claim closes the pool to every workspace": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			b := w.workspace("b", app("api", "http"))
			saved := b.plan()
			a.plan().shows("web:100").warns("Ledger is missing or behind", "every workspace", "portplan rebuild -")
			b.plan().fails("Pool is closed", `closed by "a"`, `state has app "web"`)
			w.expect("awaited", w.snapshot(poolName).Awaited, "[a platform]")
			saved.apply().fails("Pool is closed")
			w.platform.plan().warns("Pool is closed")
			w.expect("warnings", w.platform.plan().summaries(), []string{"Pool is closed"})
		},
		"a run warns once, however much is missing": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), app("api", "http"))
			w.goBack(func() { w.platform.deliver(pool(poolName, "100-109"), app("api", "http"), web, app("zoo", "http")) })
			w.choose = backwards
			w.platform.set()
			w.expect("warnings", w.platform.plan().summaries(), []string{"Ledger is missing or behind"})
		},
		"a closed pool stamps nothing": func(w *world) {
			a := w.workspace("a").deliver(web)
			stamp := a.state["web"].Private
			w.rebuild(w.platform)
			a.deliver(web.label("changed"))
			w.expect("private state", string(a.state["web"].Private), string(stamp))
		},
		"so does an earlier revision, with no stamp": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.goBack(func() { a.deliver(app("web", "http", "more")) })
			w.as010()
			a.unstamped().plan().shows("web:100-101").warns("only an earlier revision")
			w.expectClosed(true)
		},
		"the commit of a new claim checks for a closure": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(app("web", "http=109")) })
			between(w.workspace("b", app("api", "http")).plan(), func() { a.plan().ok() }).fails("Pool is closed")
		},
		"so does that of a new port, and a plan that cannot yet say which it needs": func(w *world) {
			a := w.workspace("a").deliver(web)
			between(a.set(app("web", "http", "more")).plan(), func() { w.rebuild(w.platform) }).fails("Pool is closed")
			a.set(app("web", "http", "more").nameLater()).plan().fails("Pool is closed")
			a.set(site).plan(replaceWebCreateFirst).fails("Pool is closed")
		},
		"a renaming replacement goes on if the pool closes after its destroy": func(w *world) {
			between(w.workspace("a").deliver(web).set(site).plan(replaceWeb), func() { w.rebuild(w.platform) }).ok()
			w.expectClaims("site:100")
		},
		"an import whose claim the ledger has lost is evidence too": func(w *world) {
			b := w.workspace("b")
			w.goBack(func() {
				w.workspace("a").deliver(web)
				b.state = b.importAs(web).plan().refreshed
			})
			b.plan(refreshOnly).warns("every workspace")
			w.expect("resources that a closed pool leaves in state", len(b.unstamped().plan(refreshOnly).refreshed), 1)
			w.restore(nil)
			b.plan(refreshOnly).warns("every workspace")
		},
		"any state that saw a lost change is a witness": func(w *world) {
			w.goBack(func() {
				w.workspace("a").deliver(web)
				w.platform.plan().apply().ok()
			})
			w.platform.plan().warns("has seen changes")
			w.expectClosed(true)
		},
		"so is one that saw a lost destroy": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.goBack(func() {
				a.deliver()
				w.platform.plan().apply().ok()
			})
			w.platform.plan().warns("has seen changes")
		},
		"a run notices that a closure was lost": func(w *world) {
			run := w.operator()
			w.goBack(func() {
				w.rebuild(w.platform)
				_, _ = run.Snapshot(w.context(), poolName)
			})
			_, problems := run.List(w.context(), poolName, ledger.App)
			w.outcome(problems).fails("lost changes while")
		},
		"it still is when the count has caught up": func(w *world) {
			w.goBack(func() {
				w.workspace("a").deliver(web)
				w.platform.plan().apply().ok()
			})
			var many []spec
			for n := range 101 {
				many = append(many, app(fmt.Sprint("portless-", n)))
			}
			w.workspace("b").deliver(many...)
			w.platform.plan().warns("has seen changes")
		},
		"it still is when the ledger goes back to before a rebuild": func(w *world) {
			w.workspace("a").deliver(web).deliver()
			w.goBack(func() {
				w.restore(nil)
				w.platform.plan(flags{repair: ledger.Rebuild}).ok()
				w.platform.plan(flags{repair: ledger.Done}).ok()
				w.platform.plan().apply().ok()
			})
			w.platform.plan().warns("has seen changes")
		},
		"the command reports the store's evidence, and leaves the closing to a run": func(w *world) {
			written := false
			options := w.platform.options(flags{})
			options.ReadOnly = true
			snapshot, problems := ledger.NewRun(failedOver{w.file, &written}, options).Snapshot(w.context(), poolName)
			w.outcome(problems).quiet()
			w.expect("written", written, false)
			w.expect("the closure", strings.HasPrefix(snapshot.Closure.String(), "was closed because"), true)
		},
		"a state that has changed something in a rebuilt copy closes the pool that it left": func(w *world) {
			w.platform.using(w.newStore()).plan(flags{repair: ledger.Rebuild}).ok()
			w.platform.plan(flags{repair: ledger.Done}).ok()
			w.platform.deliver(pool(poolName, "100-109"), web)
			w.platform.using(w.file).plan(flags{target: "web"}).warns("every workspace")
		},
		"a run that has drawn a number fails when it meets a witness": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			a.set(app("api", "http"), web).plan(flags{readOnly: true}).fails("Ledger is missing or behind")
			a.set(web, app("zoo", "http")).plan(flags{readOnly: true}).fails("Ledger is missing or behind")
			a.set(app("api", "http").poolLater(), web).plan(flags{readOnly: true}).fails("Ledger is missing or behind")
			a.set(web, app("zoo", "http").poolLater()).plan(flags{readOnly: true}).fails("Ledger is missing or behind")
			a.set(web).plan(flags{readOnly: true}).warns("STILL OPEN")
			w.expectClosed(false)
		},
		"a replacement beside a witness is finished": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.goBack(func() { a.deliver(web, app("zoo", "http")) })
			applying := halfway(a.set(web, app("zoo", "http").label("changed")).plan(flags{replace: []string{"web"}, readOnly: true}), 1)
			applying.finish(backwards)
			applying.ok()
			w.expect("ports", a.state["web"].holding.Numbers(), "100")
		},
		"a run notices that its ledger goes back": func(w *world) {
			saved := w.workspace("a", app("api", "http"), web).plan()
			var a *applying
			w.goBack(func() { a = halfway(saved, 2) })
			a.finish(inOrder)
			a.fails("lost changes while")
			w.expectClosed(true)
		},
		"the store's evidence closes the pool": func(w *world) {
			failed := failedOver{w.file, new(false)}
			a := w.workspace("a", web).using(failed)
			a.plan(flags{readOnly: true}).fails("the database has failed over")
			w.expectClosed(false)
			w.platform.using(failed).plan().warns("Pool is closed")
			a.plan().fails("the database has failed over")
			w.platform.plan(flags{repair: ledger.Rebuild}).ok()
			w.platform.plan(flags{repair: ledger.Done}).ok()
			a.plan().quiet()
		},
		"one run may rebuild and reopen after it": func(w *world) {
			run := w.workspace("operator").using(failedOver{w.file, new(false)}).run(flags{})
			_, problems := run.Rebuild(w.context(), poolName, stateFile(w.platform.states()), false)
			w.outcome(append(problems, run.Reopen(w.context(), poolName, false)...)).quiet()
			w.expectClosed(false)
		},
		"it is recorded once, and voids the rebuilds before it": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.rebuild(a, w.platform)
			a.deliver()
			w.platform.using(failedOver{w.file, new(false)}).plan(flags{repair: ledger.Rebuild}).ok()
			w.expect("awaited", w.snapshot(poolName).Awaited, "[a]")
			w.expect("events", len(w.history()), 5)
		},
		"destroying a pool that the ledger lacks closes it": func(w *world) {
			w.workspace("a").deliver(web)
			w.restore(nil)
			w.platform.set().plan(flags{noRefresh: true}).apply().warns("Claim was not in the ledger")
			w.platform.set(pool(poolName, "100-109")).plan().apply().warns("Pool is closed")
			w.workspace("b", app("api", "http")).plan().fails("Pool is closed")
		},
		"so does replacing it": func(w *world) {
			for _, createFirst := range []bool{false, true} {
				w.restore(nil)
				w.platform.copy().taint("_nodes").plan(flags{noRefresh: true, createFirst: createFirst}).apply()
				w.expectClosed(true)
			}
		},
		"a replacement is refused before its destroy": func(w *world) {
			a := w.workspace("a").deliver(web)
			saved := a.plan(replaceWeb)
			w.restore(nil)
			saved.apply().fails("Ledger is missing or behind")
			w.expect("resources", len(a.state), 1)
			a.plan(replaceWeb).fails("Ledger is missing or behind")
			w.platform.plan(flags{replace: []string{"_nodes"}}).fails("Ledger is missing or behind")
			a.set(web.in("other")).plan().fails("Ledger is missing or behind")
		},
		"a ledger that was made anew is closed by older state": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.restore(nil)
			w.workspace("platform").deliver(pool(poolName, "100-109"))
			a.plan().warns("every workspace")
			w.expectClosed(true)
		},
		"state with no stamp may be this ledger's, and closes it": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			w.as010()
			a.unstamped().plan().warns("reopen nodes --force")
			w.expectClosed(true)
		},
		"a resource that was applied with the wrong store closes a pool only beside a claim that it knows": func(w *world) {
			other := w.newStore()
			w.workspace("staging").using(other).deliver(pool(poolName, "100-109"))
			a := w.workspace("a").deliver(web)
			saved := a.set(app("api", "http=105"), web).plan()
			a.using(other)
			saved.apply().ok()
			a.using(w.file).plan(flags{target: "api"}).warns("this workspace gets no")
			for _, order := range []func(int) int{inOrder, backwards} {
				w.expectClosed(false)
				w.choose = order
				w.goBack(func() {
					a.plan().ok()
					w.expectClosed(true)
				})
			}
		},
		"a ledger from 0.1.0 is stamped too": func(w *world) {
			w.as010()
			w.goBack(func() {
				w.workspace("a").deliver(web)
				w.platform.plan().apply().quiet()
			})
			w.platform.plan().warns("has seen changes")
		},
		"a backup from 0.1.0 is behind, though a replaced pool gave it another identity": func(w *world) {
			a := w.workspace("a")
			w.as010()
			w.goBack(func() {
				w.platform.unstamped().plan(flags{replace: []string{"_nodes"}}).apply().ok()
				w.as010()
				a.deliver(web)
			})
			a.plan().warns("every workspace")
			w.expectClosed(true)
		},
		"a closed pool refuses a replacement whose reservation has run out": func(w *world) {
			a := halfway(w.workspace("a").deliver(web).plan(replaceWeb), 1)
			w.wait(15 * time.Minute)
			b := w.workspace("b")
			w.goBack(func() { b.deliver(app("api", "http=100")) })
			b.plan().ok()
			a.finish(inOrder)
			a.fails("Pool is closed")
		},
		"a closed pool allows what needs no new number": func(w *world) {
			a, b := w.workspace("a").deliver(app("old", "http"), web), w.workspace("b")
			w.goBack(func() { b.deliver(app("api", "http")) })
			b.plan().ok()
			a.set(web.label("changed")).plan(replaceWeb).apply().ok()
			w.expectClaims("web:101")
			a.set(app("web", "http", "more")).plan().fails("Pool is closed")
			a.set(site).plan().fails("Pool is closed")
			a.set(web, app("portless")).plan().fails("Pool is closed")
		},
	}.run(t)
}

func TestFalseAlarms(t *testing.T) {
	rules{
		"state of another ledger is refused alone": func(w *world) {
			elsewhere := w.newStore()
			stranger := w.workspace("stranger").using(elsewhere).deliver(pool(poolName, "100-109"), web).using(w.file)
			before := w.backup()
			stranger.plan().warns("probably the wrong store", "this workspace gets no")
			stranger.config["zoo"] = app("zoo", "http")
			stranger.plan().fails("Ledger is missing or behind")
			w.expect("the store", w.backup(), before)
		},
		"so is it by a younger ledger, unless that has its store or its pool's workspace": func(w *world) {
			a := w.workspace("a").deliver(web)
			staging := w.newStore()
			w.workspace("staging").using(staging).deliver(pool(poolName, "100-109"))
			a.copy().using(staging).plan().warns("probably the wrong store")
			anew := w.newStore()
			w.workspace("platform").using(anew).deliver(pool(poolName, "100-109"))
			a.copy().using(anew).plan().warns("every workspace", "reopen nodes --force")
			w.restore(nil)
			w.workspace("renamed").deliver(pool(poolName, "100-109"))
			a.plan().warns("every workspace", "reopen nodes --force")
		},
		"a change made with the wrong store is made again with the right one": func(w *world) {
			a := w.workspace("a").deliver(web)
			a.using(w.newStore()).deliver(web.label("changed")).using(w.file)
			saved := a.plan()
			saved.quiet()
			w.expect("label", saved.refreshed["web"].Label, "")
			saved.apply().quiet()
			w.expect("labels", w.snapshot(poolName).Claims[0].Labels, "map[label:changed]")
		},
		"an import whose claim is renamed closes nothing": func(w *world) {
			a := w.workspace("a").deliver(web)
			saved := w.workspace("b").importAs(web).plan()
			a.deliver(site)
			saved.apply().fails("Claim has ended")
			w.expectClosed(false)
		},
		"losing only holds closes nothing": func(w *world) {
			w.goBack(func() {
				w.workspace("a", web).plan().ok()
				w.platform.plan().apply().ok()
			})
			w.platform.plan().quiet()
		},
		"a clock that runs behind closes nothing": func(w *world) {
			w.wait(day)
			w.workspace("a").deliver(web)
			w.skew -= week
			w.platform.plan().apply().quiet()
			w.platform.plan().quiet()
			w.workspace("b").deliver(app("api", "http")).plan().quiet()
		},
		"an apply with no changes leaves state as it is": func(w *world) {
			before := w.platform.state["_nodes"].Private
			w.platform.plan().apply().quiet()
			w.expect("private state", w.platform.state["_nodes"].Private, before)
		},
		"state older than the ledger's memory is refused alone": func(w *world) {
			a := w.workspace("a").deliver(web)
			old := a.copy()
			a.deliver()
			retirements := journal.Changes{}
			for n := range 16384 {
				retirements[fmt.Sprint("retired/", n)] = []byte(`{"kind":"app","name":"x","ending":"deleted","order":99}`)
			}
			w.edit(retirements)
			w.workspace("b").deliver(app("api", "http"))
			w.expect("retirements", len(w.records("retired/")), 16384)
			old.plan().warns("destroyed long ago")
			w.expectClosed(false)
		},
	}.run(t)
}
