package ledger_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func stateFile(resources []ledger.State) []ledger.StateFile {
	return []ledger.StateFile{{Name: "the file", Resources: resources}}
}

func (w *world) rebuild(workspaces ...*workspace) (total ledger.Rebuilt) {
	w.t.Helper()
	for _, ws := range workspaces {
		counts, problems := w.operator().Rebuild(w.context(), poolName, stateFile(ws.states()), false)
		w.outcome(problems).ok()
		total.Restored += counts.Restored
		total.Confirmed += counts.Confirmed
		total.Ended += counts.Ended
		total.Foreign += counts.Foreign
	}
	return total
}

// tryRebuild gives one command several states.
func (w *world) tryRebuild(force bool, workspaces ...*workspace) *outcome {
	var files []ledger.StateFile
	for _, ws := range workspaces {
		files = append(files, stateFile(ws.states())...)
	}
	_, problems := w.operator().Rebuild(w.context(), poolName, files, force)
	return w.outcome(problems)
}

func (w *world) reopen(force bool) *outcome {
	return w.outcome(w.operator().Reopen(w.context(), poolName, force))
}

func byName(s spec) ledger.Selection { return ledger.Selection{Owners: []ledger.Owner{s.Owner}} }

func (w *world) tryRelease(selection ledger.Selection) *outcome {
	_, problems := w.operator().Release(w.context(), poolName, selection)
	return w.outcome(problems)
}

func (w *world) release(selection ledger.Selection) {
	w.t.Helper()
	w.tryRelease(selection).ok()
}

func TestRebuild(t *testing.T) {
	rules{
		"a stale ledger is rebuilt in place, and old stamps are forgiven": func(w *world) {
			a, b := w.workspace("a").deliver(app("db", "sql"), web), w.workspace("b")
			w.goBack(func() {
				a.deliver(app("db", "sql"), app("web", "http", "more"))
				b.deliver(app("api", "http"))
				for n := range 5 {
					b.deliver(app("api", "http").label(fmt.Sprint(n)))
				}
			})
			w.expect("counts", w.rebuild(b, a), ledger.Rebuilt{Restored: 2, Confirmed: 1})
			b.plan().warns("Pool is closed")
			w.reopen(false).fails(`workspace "platform"`)
			w.rebuild(w.platform)
			w.reopen(false).quiet()
			w.expectClaims("api:103", "db:100", "web:101-102")
			w.expect("workspaces", w.snapshot(poolName).Workspaces, "[a b platform]")
			b.plan().quiet()
		},
		"the pool's state says whom an empty ledger waits for": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.workspace("dead").deliver(app("api", "http"))
			w.platform.plan().apply().ok()
			w.restore(nil)
			w.platform.plan(flags{repair: ledger.Rebuild}).ok()
			early := w.platform.plan(flags{repair: ledger.Done})
			early.fails(`workspace "a" and workspace "dead"`)
			w.expect("the problems", early.summaries(), []string{"Rebuild is not finished"})
			a.plan(flags{repair: ledger.Rebuild}).warns("unset it")
			w.release(ledger.Selection{Workspaces: []string{"dead"}})
			w.platform.plan(flags{repair: ledger.Done}).warns("Rebuild is done")
			w.expectClosed(false)
		},
		"a forced reopening keeps claims, and a missed workspace closes the pool again": func(w *world) {
			w.workspace("absent").deliver(app("api", "http"))
			missed := w.workspace("missed")
			w.goBack(func() { missed.deliver(web) })
			w.rebuild(w.platform)
			w.reopen(true).quiet()
			w.expectClaims("api:100")
			missed.plan().ok()
			w.expectClosed(true)
		},
		"so it does after a move to another store": func(w *world) {
			missed := w.workspace("missed").deliver(web)
			w.restore(nil)
			w.skew -= day
			w.rebuild(w.platform)
			w.reopen(false).quiet()
			missed.plan().ok()
			w.expectClosed(true)
		},
		"and where the ledger was made anew": func(w *world) {
			missed := w.workspace("missed").deliver(web)
			w.restore(nil)
			w.skew -= day
			w.workspace("platform").deliver(pool(poolName, "100-109"))
			w.tryRebuild(true, w.platform).ok()
			w.reopen(true).quiet()
			missed.plan().ok()
			w.expectClosed(true)
		},
		"a workspace that was rebuilt only in part is awaited again": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(app("api", "http"), web) })
			w.rebuild(w.platform)
			a.plan(flags{repair: ledger.Rebuild, target: "api"}).ok()
			a.plan().ok()
			w.reopen(false).fails(`workspace "a"`)
		},
		"a witness is awaited until its own state is rebuilt, named or not": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.restore(nil)
			a.unstamped().plan().ok()
			w.rebuild(w.platform.unstamped())
			w.reopen(false).fails(`workspace "a"`)
			w.rebuild(a)
			w.reopen(false).quiet()
		},
		"a state stands for a workspace only if it has all of its claims": func(w *world) {
			a := w.workspace("a").deliver(app("db", "sql"), web)
			b := w.workspace("b")
			b.state["web"] = a.unstamped().state["web"]
			delete(a.state, "web")
			w.rebuild(b, w.platform)
			w.reopen(false).fails("No rebuilt state has app/db")
			w.rebuild(a)
			w.reopen(false).quiet()
		},
		"a workspace is awaited even once it has destroyed what the ledger knew": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.rebuild(w.platform)
			a.deliver()
			w.reopen(false).fails(`workspace "a"`)
		},
		"a restored claim keeps its time, and is logged": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.goBack(func() { a.deliver(web.label("changed")) })
			w.rebuild(a)
			w.expect("since is known", w.snapshot(poolName).Allocations[0].Since.IsZero(), false)
			w.reopen(true).quiet()
			w.reopen(true).quiet()
			events := w.history()
			w.expect("events", fmt.Sprint(len(events), " ", events[3].Action, " ", events[4].Note), `5 restored without the state of "platform"`)
		},
		"a claim of an unknown workspace is awaited by name": func(w *world) {
			a := w.workspace("").deliver(web)
			w.rebuild(w.platform)
			w.reopen(false).fails("No rebuilt state has app/web")
			w.rebuild(a)
			w.reopen(false).quiet()
		},
		"a pool that no state has rebuilt stays closed": func(w *world) {
			w.restore(nil)
			w.platform.name = ""
			w.platform.unstamped().plan().ok()
			w.reopen(false).fails(`A plan found pool "nodes"`)
		},
		"two owners are both recorded, and told": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			b := w.workspace("b").deliver(web)
			w.rebuild(a, b, w.platform)
			w.platform.plan(flags{repair: ledger.Done}).warns("both have port 100")
			a.plan().shows("web:100").warns("Port has two owners", "Name has two owners", `from workspace "b"`)
			w.expect("clashes", len(w.snapshot(poolName).Clashes), 1)
			b.deliver(app("site", "http=101").at("web"))
			a.plan().quiet()
		},
		"a claim that was replaced after the backup stays until it is released, and no list has it": func(w *world) {
			a := w.workspace("a").deliver(web).deliver(web.label("changed"))
			w.goBack(func() {
				a.set(app("web", "http=109")).plan(flags{replace: []string{"web"}, readOnly: true}).apply().ok()
			})
			w.rebuild(a, w.platform)
			w.expectClaims("web:100", "web:109")
			w.goBack(func() {
				w.reopen(true).quiet()
				found, _ := w.operator().Find(w.context(), poolName, web.Owner)
				w.expect("the data source", found.Numbers(), "109")
			})
			w.release(byName(web))
			w.reopen(false).quiet()
			w.expectClaims("web:109")
		},
		"one that was destroyed is kept, and awaited, since another state of that name may have it": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			w.goBack(func() { a.deliver(web) })
			w.rebuild(a, w.platform)
			w.reopen(false).fails("No rebuilt state has app/api.")
			a.plan(flags{repair: ledger.Rebuild}).ok()
			w.platform.plan(flags{repair: ledger.Done}).fails("No rebuilt state has app/api.")
		},
		"once it is freed, its workspace is no longer awaited": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			w.goBack(func() { a.deliver(web) })
			w.rebuild(a, w.platform)
			w.release(byName(app("api")))
			w.reopen(false).quiet()
		},
		"freeing it spares a namesake that another workspace has made since": func(w *world) {
			a, b := w.workspace("a").deliver(web), w.workspace("b")
			w.goBack(func() {
				a.deliver()
				b.deliver(app("web", "http=105"))
			})
			w.rebuild(b, w.platform)
			w.reopen(false).fails(`workspace "a"`)
			w.goBack(func() {
				w.release(byName(web))
				w.expectClaims("web:105")
				w.tryRelease(byName(web)).fails("Claim is in use")
			})
			w.reopen(true).quiet()
			w.tryRelease(byName(web)).fails(`workspace "a"`, `workspace "b"`, "Say whose")
			w.release(ledger.Selection{Workspaces: []string{"a"}, Owners: []ledger.Owner{web.Owner}})
			w.expectClaims("web:105")
		},
		"a namesake from 0.1.0 is kept if it has other numbers, since its workspace may have renamed it": func(w *world) {
			a, b := w.workspace("").deliver(web), w.workspace("b")
			w.goBack(func() {
				a.deliver(site)
				b.deliver(web)
			})
			w.rebuild(b, w.platform)
			w.reopen(false).fails("No rebuilt state has app/web")
			w.rebuild(a)
			w.expectClaims("site:100", "web:101")
		},
		"a restored heir leaves no vacancy for a later replacement to take": func(w *world) {
			a := w.workspace("a").deliver(app("web"))
			replacing := halfway(a.plan(replaceWeb), 1)
			w.goBack(func() { replacing.finish(inOrder) })
			w.rebuild(a, w.platform)
			w.reopen(false).quiet()
			a.plan(replaceWebCreateFirst).apply().ok()
		},
		"a deposed object still shares its numbers with its replacement": func(w *world) {
			a := w.workspace("a").deliver(web)
			halfway(a.plan(replaceWebCreateFirst), 2)
			w.restore(nil)
			w.rebuild(a, w.platform)
			w.reopen(false).quiet()
			w.expect("clashes", len(w.snapshot(poolName).Clashes), 0)
			a.taint("web").plan(flags{createFirst: true}).shows("web:100").apply().ok()
			w.expectClaims("web:100")
		},
		"releasing a workspace's old name spares what a rebuild has found": func(w *world) {
			a := w.workspace("old").deliver(app("api", "http"), web)
			a.name = "new"
			w.goBack(func() { a.deliver(web) })
			w.rebuild(a, w.platform)
			w.release(ledger.Selection{Workspaces: []string{"old"}})
			w.reopen(false).quiet()
			w.expectClaims("web:101")
		},
		"a resource moved to another state does not stand for the one that it left": func(w *world) {
			a, b := w.workspace("a").deliver(app("db", "sql"), web), w.workspace("b", web)
			b.state["web"] = a.state["web"]
			delete(a.state, "web")
			w.goBack(func() { a.deliver(app("db", "sql"), app("zoo", "http")) })
			w.rebuild(b, w.platform)
			b.plan(flags{repair: ledger.Rebuild}).ok()
			w.reopen(false).fails("No rebuilt state has app/db")
			w.rebuild(a)
			w.reopen(false).quiet()
			w.expectClaims("db:100", "web:101", "zoo:102")
		},
		"two owners of a port are judged by the pool's own rule": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web.on("h1")) })
			b := w.workspace("b").deliver(app("api", "http").on("h2"))
			w.rebuild(a, b, w.platform)
			w.platform.plan(flags{repair: ledger.Done}).warns(`app "api" (its port "http") and app "web" (its port "http") both have port 100`)
		},
		"a stale heir still replaces its predecessor": func(w *world) {
			a := w.workspace("a").deliver(web)
			replacing := halfway(a.set(site).plan(replaceWebCreateFirst), 2)
			w.goBack(func() {
				replacing.finish(inOrder)
				a.deliver(site.label("changed"))
			})
			w.rebuild(a, w.platform)
			w.expectClaims("site:100", "web:100")
			w.expect("clashes", len(w.snapshot(poolName).Clashes), 0)
		},
		"old state brings back only what was released": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			old := a.copy()
			a.deliver(web)
			w.release(ledger.Selection{Workspaces: []string{"a"}})
			w.expect("counts", w.rebuild(old), ledger.Rebuilt{Restored: 1, Ended: 1})
			w.expectClaims("web:101")
		},
		"an import that is not applied gives way to the true owner": func(w *world) {
			a := w.workspace("a").deliver(web)
			b := w.workspace("b").importAs(web)
			w.restore(nil)
			b.plan(flags{repair: ledger.Rebuild}).ok()
			w.expectClaims("web:100")
			w.rebuild(a)
			w.expectClaims("web:100")
		},
		"a change that the lost ledger never had is rebuilt": func(w *world) {
			a := w.workspace("a").deliver(web)
			a.using(w.newStore()).deliver(web.label("changed"))
			w.rebuild(a)
			w.expect("labels", w.snapshot(poolName).Claims[0].Labels, "map[label:changed]")
		},
		"bad state changes nothing": func(w *world) {
			bad := ledger.State{Pool: poolName, Token: "X", Contents: func() (ledger.Contents, error) { return ledger.Contents{}, errors.New("it is bad") }}
			_, problems := w.operator().Rebuild(w.context(), poolName, stateFile(append(w.platform.states(), bad)), false)
			w.outcome(problems).fails("it is bad")
			w.platform.plan(flags{repair: ledger.Rebuild, readOnly: true}).fails("Cannot write to the ledger")
			w.expectClosed(false)
		},
	}.run(t)
}
