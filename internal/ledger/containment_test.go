package ledger_test

import (
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// expectFinal checks that a state closes the pool once, and is refused alone after a forced reopening.
func (w *world) expectFinal(stranger *workspace) {
	w.t.Helper()
	stranger.plan().warns("every workspace")
	w.reopen(true).quiet()
	for range 2 {
		stranger.plan().ok()
		w.expectClosed(false)
	}
}

// withDefaultFile returns a new store that counts as the default file.
func (w *world) withDefaultFile() store.Store {
	file := w.newStore()
	w.defaultFile = file.String()
	return file
}

func TestStatesOfOtherLedgers(t *testing.T) {
	rules{
		"a trial on the default file says nothing about a configured store": func(w *world) {
			trial := w.workspace("platform").using(w.withDefaultFile()).deliver(pool(poolName, "100-109"), web, pool("own", "1-9"))
			w.restore(nil)
			w.workspace("platform").deliver(pool(poolName, "100-109"))
			before := w.backup()
			trial.using(w.file).plan().warns("last used the default file")
			w.expect("the store", w.backup(), before)
		},
		"nor the reverse, and nothing is written": func(w *world) {
			a := w.workspace("a").deliver(web).using(w.withDefaultFile())
			a.set(web.label("changed")).plan().apply().warns("names no store")
			w.file = a.store
			w.expect("values", len(w.backup()), 0)
		},
		"a lost default file closes its pool": func(w *world) {
			w.defaultFile = w.file.String()
			a := w.workspace("a").deliver(web)
			w.restore(nil)
			a.plan().warns("every workspace", "A ledger file stays")
		},
		"a workspace that was left in the default file closes the pool that has moved from there": func(w *world) {
			file := w.withDefaultFile()
			platform := w.workspace("platform").using(file).deliver(pool(poolName, "100-109"))
			left := w.workspace("left").using(file).deliver(web)
			w.restore(nil)
			w.rebuild(platform)
			w.reopen(false).quiet()
			left.using(w.file).plan().warns("every workspace")
		},
		"a run that changes nothing leaves no stamp that can close another store": func(w *world) {
			for _, other := range []store.Store{w.withDefaultFile(), w.newStore()} {
				w.platform.using(other).plan(flags{repair: ledger.Rebuild}).ok()
				w.platform.plan(flags{repair: ledger.Done}).ok()
				for range 2 {
					w.wait(2 * day)
					w.platform.plan().apply().quiet()
				}
				w.platform.copy().using(w.file).plan().quiet()
			}
		},
		"nor does one whose state had no stamp": func(w *world) {
			w.platform.unstamped().using(w.clone()).plan(flags{repair: ledger.Rebuild}).ok()
			w.platform.state = w.platform.plan(flags{repair: ledger.Done}).refreshed
			w.platform.using(w.file).plan().quiet()
		},
		"that stamp is still evidence in its own store": func(w *world) {
			w.file = w.clone()
			w.goBack(func() {
				w.workspace("a").deliver(web)
				w.platform.using(w.file).plan().apply().quiet()
			})
			w.platform.plan().warns("has seen changes")
		},
		"one that outlives its ledger closes the next once, and its numbers are picked last": func(w *world) {
			old := w.workspace("a").deliver(app("api", "http"), web)
			w.restore(nil)
			w.workspace("platform").deliver(pool(poolName, "100-102"))
			w.expectFinal(old)
			old.plan().warns("reopened without it")
			w.workspace("b").deliver(app("db", "sql")).deliver().set(app("mail", "smtp")).plan().shows("mail:102")
			old.deliver()
			w.workspace("c").deliver(app("portless")).set(app("portless"), app("new", "http")).plan().shows("new:100", "portless:")
		},
		"so does one of a clone": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			staging := a.copy().using(w.clone()).deliver(app("api", "http"), web.label("changed"), app("zoo", "http"))
			staging.plan().apply().quiet()
			w.expectFinal(staging.using(w.file))
			staging.deliver(app("api", "http"))
			a.plan().shows("api:100", "web:101").quiet()
			w.expectClaims("api:100", "web:101")
		},
		"and two clones do not close it in turn": func(w *world) {
			a := w.workspace("a").deliver(web)
			dev := a.copy().using(w.clone()).deliver(web.label("dev"))
			w.expectFinal(a.copy().using(w.clone()).deliver(web.label("staging")).using(w.file))
			dev.using(w.file).plan().warns("reopened without it")
		},
		"so does a clone that was reopened on a clock that runs ahead": func(w *world) {
			staging := w.platform.copy().using(w.clone())
			w.skew += week
			staging.plan(flags{repair: ledger.Rebuild}).ok()
			staging.plan(flags{repair: ledger.Done}).ok()
			staging.deliver(pool(poolName, "100-109"), web).deliver(pool(poolName, "100-108"))
			w.skew -= week
			w.expectFinal(staging.using(w.file))
		},
		"so does a workspace that was released after a move to another store": func(w *world) {
			dead := w.workspace("dead").deliver(web)
			w.platform.plan().apply().ok()
			w.restore(nil)
			w.rebuild(w.platform)
			w.release(ofWorkspaces("dead"))
			w.reopen(false).quiet()
			w.expectFinal(dead)
		},
		"releasing its workspace is as final": func(w *world) {
			dead := w.workspace("dead")
			w.goBack(func() { dead.deliver(web) })
			dead.plan().ok()
			w.rebuild(w.platform)
			w.release(ofWorkspaces("dead"))
			w.reopen(false).quiet()
			dead.plan().warns("reopened without it")
		},
		"any other claim or stamp closes the pool again": func(w *world) {
			a, b := w.workspace("a"), w.workspace("b")
			var later *workspace
			w.goBack(func() {
				a.deliver(web)
				later = a.copy().deliver(web.label("changed"))
				b.deliver(app("api", "http"))
				w.platform.plan().apply().ok()
			})
			for _, witness := range []*workspace{a, later, b, w.platform} {
				w.expectFinal(witness)
			}
			later.plan().ok()
			w.expectClosed(false)
		},
		"so does a true loss of the revision that a clone had": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.expectFinal(a.copy().using(w.clone()).deliver(web.label("staging")).using(w.file))
			w.goBack(func() { a.deliver(app("web", "http", "more")) })
			a.plan().warns("every workspace")
		},
		"an older ledger is another environment, even with the pool's workspace name": func(w *world) {
			w.workspace("platform").using(w.newStore()).deliver(pool(poolName, "100-109"), web).using(w.file).plan().warns("probably the wrong store")
		},
		"force is final for a stamp that a closed pool has met": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() {
				a.deliver(web)
				w.wait(time.Hour)
				w.platform.plan().apply().ok()
			})
			a.plan().ok()
			w.platform.plan().warns("Pool is closed")
			w.reopen(true).quiet()
			w.platform.plan().quiet()
		},
		"a claim that is only awaited is not taken for overridden": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			for range 2 {
				a.plan().warns("every workspace")
			}
		},
		"an overridden claim can still be rebuilt": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			w.expectFinal(a)
			w.rebuild(a, w.platform)
			w.reopen(false).quiet()
			a.plan().quiet()
			w.expect("missed claims", len(w.records("missed/")), 0)
		},
	}.run(t)
}

func TestRepairsOnlyAdd(t *testing.T) {
	staging := func(w *world) *workspace {
		return w.workspace("a").using(w.newStore()).deliver(pool(poolName, "100-109"), app("web", "http=105"))
	}
	rules{
		"another ledger's state is refused, and even by force erases nothing": func(w *world) {
			a := w.workspace("a").deliver(web)
			other, before := staging(w), w.backup()
			w.tryRebuild(false, a, other).fails("State is of another ledger", "--force")
			w.expect("the store", w.backup(), before)
			w.tryRebuild(true, other).ok()
			w.expectClaims("web:100", "web:105")
		},
		"a pool with no identity takes that of the first stamped state": func(w *world) {
			a, old := w.workspace("a").deliver(web), w.workspace("old").deliver(app("api", "http")).unstamped()
			other := staging(w)
			w.restore(nil)
			w.tryRebuild(false, old, a, other).fails("State is of another ledger")
			w.rebuild(old, a, w.platform)
			w.tryRebuild(false, other).fails("State is of another ledger")
		},
		"the ledger that a closure names is accepted": func(w *world) {
			a, b := w.workspace("a").deliver(web), w.workspace("b").deliver(app("api", "http"))
			w.restore(nil)
			w.workspace("platform").deliver(pool(poolName, "100-109"))
			a.plan().warns("every workspace")
			w.rebuild(b, a)
			w.expectClaims("api:101", "web:100")
		},
		"of a state with two stores, only this one's claims are taken": func(w *world) {
			both := staging(w)
			both.state["zoo"] = w.workspace("a").deliver(web).state["web"]
			w.expect("counts", w.rebuild(both), ledger.Rebuilt{Confirmed: 1, Foreign: 2})
			w.restore(nil)
			w.expect("counts", w.rebuild(both), ledger.Rebuilt{Restored: 1, Foreign: 2})
			w.expectClaims("web:100")
			w.file = w.newStore()
			w.tryRebuild(false, both).fails("State has two ledgers", "PORTPLAN_REPAIR=rebuild")
		},
		"a clone's state overwrites no claim, though one from this ledger's earlier address does": func(w *world) {
			a := w.workspace("a").deliver(web)
			staging := a.copy().using(w.clone()).deliver(app("web", "http=105")).using(w.file)
			w.tryRebuild(false, staging).fails("copy of the ledger")
			staging.plan(flags{repair: ledger.Rebuild}).fails("copy of the ledger")
			replaced := a.copy().using(w.clone())
			replaced.plan(replaceWeb).apply().quiet()
			w.tryRebuild(false, replaced).fails("copy of the ledger")
			w.expectClosed(false)
			restored := w.clone()
			a.deliver(app("web", "http=106"))
			w.file = restored
			w.rebuild(a)
			w.expectClaims("web:106")
		},
		"an older state does not stand for the one that closed the pool": func(w *world) {
			a := w.workspace("a").deliver(web)
			for _, lost := range [][]spec{{web, app("zoo", "http")}, {app("web", "http", "more")}} {
				w.goBack(func() {
					latest := a.copy()
					var between *workspace
					w.goBack(func() {
						between = latest.deliver(web.label("changed")).copy()
						latest.deliver(lost...)
					})
					latest.plan().ok()
					between.plan().ok()
					w.rebuild(between, w.platform)
					w.reopen(false).fails("not from a backup")
					w.rebuild(latest)
					w.reopen(false).quiet()
				})
			}
		},
		"a restored claim has its attributes, and only the pool's own run reopens it": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.restore(nil)
			w.rebuild(a, w.platform)
			a.plan(flags{repair: ledger.Done}).quiet()
			w.expectClosed(true)
			w.reopen(false).quiet()
			found, _ := w.operator().Find(w.context(), poolName, web.Owner)
			w.expect("its attributes", string(found.Detail), string(web.encode()))
		},
		"a workspace whose claims have all ended is seen by its rebuild": func(w *world) {
			a := w.workspace("a").deliver(web)
			old := a.copy()
			w.rebuild(w.platform)
			a.deliver()
			w.rebuild(old)
			w.reopen(false).quiet()
		},
		"an import that is not applied confirms no other state's claim": func(w *world) {
			w.workspace("a").deliver(web)
			w.rebuild(w.workspace("b").importAs(web), w.platform)
			w.reopen(false).fails(`workspace "a"`)
		},
		"reopening an open pool writes nothing": func(w *world) {
			before := w.backup()
			w.reopen(true).quiet()
			w.expect("the store", w.backup(), before)
		},
		"a missed claim that is destroyed is no longer awaited": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.goBack(func() { a.deliver(web, app("zoo", "http")) })
			a.deliver(web)
			w.rebuild(a, w.platform)
			w.reopen(false).quiet()
		},
		"a closed pool lets no one take over a claim until a rebuild has found it": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.rebuild(w.platform)
			w.workspace("a", web).plan(resume).fails("Pool is closed")
			w.workspace("b").importAs(web).plan().fails("Pool is closed")
			w.rebuild(a)
			w.workspace("b").importAs(web).deliver(web)
		},
		"a pool that is defined while it is closed needs no rebuild": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.restore(nil)
			w.rebuild(a)
			w.workspace("platform").deliver(pool(poolName, "100-109"))
			w.reopen(false).quiet()
		},
	}.run(t)
}
