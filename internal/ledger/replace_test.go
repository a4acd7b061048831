package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

var (
	replaceWeb            = flags{replace: []string{"web"}}
	replaceWebCreateFirst = flags{replace: []string{"web"}, createFirst: true}
	refreshOnly           = flags{refreshOnly: true}
	resume                = flags{repair: ledger.Resume}

	web  = app("web", "http")
	site = app("site", "http").at("web")
)

// staticWeb applies an app whose port no search could find again.
func staticWeb(w *world) *workspace {
	definition := pool(poolName, "80,100-109")
	definition.Definition.Static = "80"
	w.platform.deliver(definition)
	return w.workspace("a").deliver(app("web", "http=80")).deliver(web)
}

// halfway returns an apply after a number of its calls.
func halfway(saved *savedPlan, calls int) *applying {
	a := saved.start()
	for range calls {
		a.step(inOrder)
		a.settle()
	}
	a.ok()
	return a
}

// elapsed returns how long something waited, given that it starts one run.
func elapsed(action func()) time.Duration {
	start := time.Now()
	action()
	return time.Since(start) - time.Second
}

func TestReplacement(t *testing.T) {
	rules{
		"the saved plan names the heir, whatever is planned later": func(w *world) {
			a := staticWeb(w)
			saved := a.set(site).plan(replaceWeb).shows("site:80")
			a.copy().set().plan().ok()
			a.copy().set(app("third", "http").at("web")).plan(replaceWeb).ok()
			w.wait(40 * day)
			saved.apply().quiet()
			w.expectClaims("site:80")
			w.expect("vacancies and holds", len(w.records("vacancy/"))+len(w.records("holds/")), 0)
		},
		"a tainted resource keeps its ports, with a refresh or without": func(w *world) {
			a := staticWeb(w)
			for _, f := range []flags{{}, {createFirst: true}, {noRefresh: true}, {noRefresh: true, createFirst: true}, {readOnly: true}} {
				a.taint("web").plan(f).shows("web:80").apply().quiet()
				w.expectClaims("web:80")
			}
			w.expect("its wait", elapsed(func() { a.taint("web").plan() }), time.Duration(0))
		},
		"one that is also renamed is planned as a new one": func(w *world) {
			a := staticWeb(w)
			a.copy().set(site).plan(replaceWeb).ok()
			a.taint("web").set(app("site", "http=80").at("web")).plan().fails("terraform untaint")
			a.set(site).plan().shows("site:100").apply().quiet()
			w.expectClaims("site:100")
		},
		"or as the heir of another that has its new name": func(w *world) {
			a := w.workspace("a").deliver(web, site.at("zoo")).taint("web")
			a.set(site).plan().shows("site:101").apply().quiet()
			w.expectClaims("site:101")
		},
		"one whose name turns out the same keeps its ports": func(w *world) {
			staticWeb(w).taint("web").set(web.nameLater()).plan().shows("web:").apply().quiet()
			w.expectClaims("web:80")
		},
		"a name or a pool that is unknown, or another pool, is refused, and the update works": func(w *world) {
			a := staticWeb(w)
			w.workspace("others").deliver(pool("other", "80"))
			for _, next := range []spec{site.nameLater(), web.poolLater(), web.in("other"), web.in("")} {
				a.set(next).plan(replaceWeb).fails("Replacement would lose its ports", "as an update")
			}
			a.deliver(site.nameLater()).deliver(site.poolLater())
			w.expectClaims("site:80")
			alone := app("web", "http=105").in("")
			b := w.workspace("b").deliver(alone)
			b.set(alone.nameLater()).plan(replaceWeb).quiet()
			b.set(web).plan(replaceWeb).fails("changes its pool")
			b.set(web.poolLater()).plan(replaceWeb).fails("not known yet")
		},
		"numbers are reserved between the halves": func(w *world) {
			a := halfway(staticWeb(w).plan(replaceWeb), 1)
			rival := w.workspace("b", app("api", "http=80"))
			rival.plan().fails(`being replaced by app "web"`)
			w.workspace("b", web).plan().shows("web:100")
			w.wait(15 * time.Minute)
			a.step(inOrder)
			rival.plan().apply().ok()
			a.finish(inOrder)
			a.fails(`While app "web" was being replaced, port 80 went to app "api"`)
			a.plan.workspace.plan().shows("web:100")
		},
		"an apply that stopped between the halves goes on under either name": func(w *world) {
			a := staticWeb(w)
			halfway(a.set(site).plan(replaceWeb), 1)
			w.wait(day)
			a.plan().shows("site:80")
			a.set(web, app("zoo", "http=80")).plan().fails("in this same plan")
			a.set(web).plan().shows("web:80").apply().quiet()
			w.expect("vacancies", len(w.records("vacancy/")), 0)
		},
		"a vacancy is not inherited outside the pool": func(w *world) {
			a := staticWeb(w)
			halfway(a.plan(replaceWeb), 1)
			w.platform.deliver(pool(poolName, "100-109"))
			a.plan().shows("web:100").apply().ok()
			w.expect("vacancies", len(w.records("vacancy/")), 0)
		},
		"a vacancy lasts a week": func(w *world) {
			a := staticWeb(w)
			halfway(a.plan(replaceWeb), 1)
			w.wait(week)
			a.plan().shows("web:100")
		},
		"after its vacancy is spoilt, either name gets back what it can": func(w *world) {
			a := w.workspace("a").deliver(app("web", "a=104", "b=105"))
			halfway(a.set(app("site", "a", "b").at("web")).plan(replaceWeb), 1)
			w.wait(time.Hour)
			w.workspace("b").deliver(app("api", "http=104"))
			a.plan().shows("site:100,105")
		},
		"a reservation ends with the replacement": func(w *world) {
			run := staticWeb(w).set(app("site", "http=105").at("web")).plan(replaceWeb).apply().run
			planned, problems := run.Plan(w.context(), app("zoo", "http=80").proposal(nil, nil))
			w.outcome(problems).quiet()
			w.expect("ports", planned.Numbers(), "80")
		},
		"a resource that turns out to have the old name gets nothing of a renamed one": func(w *world) {
			a := halfway(staticWeb(w).set(site, web.at("zoo").nameLater()).plan(replaceWeb), 1)
			a.finish(backwards)
			a.quiet()
			w.expectClaims("site:80", "web:100")
		},
	}.run(t)
}

func TestCreateBeforeDestroy(t *testing.T) {
	rules{
		"the saved plan outlives other plans, and weeks": func(w *world) {
			a := staticWeb(w)
			saved := a.set(site).plan(replaceWebCreateFirst).shows("site:80")
			a.copy().set(web).plan().quiet()
			a.copy().set().plan().quiet()
			a.copy().set(site).plan(replaceWeb).quiet()
			a.copy().set(app("third", "http").at("web")).plan(replaceWebCreateFirst).ok()
			w.workspace("b", site).plan().ok()
			w.wait(29 * day)
			saved.apply().quiet()
			w.expectClaims("site:80")
		},
		"the heir shares the numbers until the old claim is destroyed": func(w *world) {
			a := halfway(staticWeb(w).set(web.label("new")).plan(replaceWebCreateFirst), 3)
			w.expectClaims("web:80", "web:80")
			snapshot := w.snapshot(poolName)
			w.expect("allocations", len(snapshot.Allocations), 1)
			w.expect("clashes", len(snapshot.Clashes), 0)
			listed, _ := w.operator().List(w.context(), poolName, ledger.App)
			w.expect("listed", fmt.Sprint(len(listed), listed[0].Labels), "1 map[label:new]")
			a.plan.workspace.copy().set(web.label("newer")).plan(flags{target: "web"}).apply().quiet()
			w.expect("clashes after an update", len(w.snapshot(poolName).Clashes), 0)
			a.plan.workspace.plan().apply().quiet()
			w.expectClaims("web:80")
			w.expect("holds", len(w.snapshot(poolName).Holds), 0)
		},
		"what only the old claim had is freed with it": func(w *world) {
			staticWeb(w).set(app("web", "http=105")).plan(replaceWebCreateFirst).apply().quiet()
			last := w.history()[len(w.history())-1]
			w.expect("the last event", fmt.Sprint(last.Action, last.Freed[0].Start), "freed80")
		},
		"a second plan leaves a fresh note alone, and renews an old one": func(w *world) {
			a := staticWeb(w)
			a.plan(replaceWeb).ok()
			before := w.backup()
			a.plan(replaceWeb).ok()
			w.expect("the store", w.backup(), before)
			w.wait(20 * day)
			saved := a.plan(replaceWebCreateFirst)
			w.wait(20 * day)
			saved.apply().quiet()
		},
		"after a month the apply is refused, and the next plan keeps the ports": func(w *world) {
			a := staticWeb(w)
			saved := a.plan(replaceWebCreateFirst)
			w.wait(30 * day)
			saved.apply().fails("Name is taken", "plan again")
			a.plan().shows("web:80").apply().quiet()
			w.expectClaims("web:80")
		},
		"many wait once between them": func(w *world) {
			var apps []spec
			f := flags{createFirst: true}
			for n := range 25 {
				apps, f.replace = append(apps, app(fmt.Sprint("app-", n))), append(f.replace, fmt.Sprint("app-", n))
			}
			a := w.workspace("a").deliver(apps...)
			saved := a.plan(f)
			w.expect("the wait", elapsed(func() { saved.apply().quiet() }), 2*time.Second)
			saved = a.set(append(apps, app("_first"))...).plan(f)
			w.expect("the wait, in a run that has shown that it is an apply", elapsed(func() { saved.apply().quiet() }), time.Duration(0))
		},
		"a plan that has both resources cancels a rename, in either order": func(w *world) {
			a := staticWeb(w)
			for _, address := range []string{"a", "zoo"} {
				w.goBack(func() {
					a.copy().set(site).plan(replaceWeb).ok()
					both := a.copy().set(web, site.at(address))
					both.plan(flags{readOnly: true}).fails("Earlier plan is in the way", "write access")
					both.plan().apply().quiet()
					w.expectClaims("site:100", "web:80")
				})
			}
		},
		"it does so at the second try if it reaches the old one late": func(w *world) {
			a := staticWeb(w)
			a.copy().set(site).plan(replaceWeb).ok()
			run := a.run(flags{})
			_, problems := run.Plan(w.context(), site.proposal(nil, nil))
			w.outcome(problems).quiet()
			_, problems = run.Plan(w.context(), web.proposal(a.state["web"], nil))
			w.outcome(problems).fails("That plan is now cancelled")
			a.set(web, site.at("zoo")).plan(flags{target: "zoo"}).shows("site:100").apply().quiet()
		},
		"a new resource with an unknown name or pool is no heir of an abandoned rename": func(w *world) {
			a := staticWeb(w)
			for _, added := range []spec{site.at("zoo").nameLater(), site.at("zoo").poolLater()} {
				w.goBack(func() {
					a.copy().set(site).plan(replaceWeb).ok()
					adding := a.copy().set(web, added)
					adding.plan().apply().fails("Inconsistent final plan")
					adding.deliver(web, added.known())
					w.expectClaims("site:100", "web:80")
				})
			}
		},
		"of two renames to one name, the later is the one that applies": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			earlier := a.copy().set(app("api", "http"), site).plan(replaceWebCreateFirst)
			later := a.set(site.at("api"), web).plan(flags{replace: []string{"api"}, createFirst: true})
			earlier.apply().fails("Inconsistent final plan")
			later.apply().quiet()
			w.expectClaims("site:100", "web:101")
		},
		"a plan cannot keep both halves on one number": func(w *world) {
			a := staticWeb(w)
			stopped := a.set(web.at("zoo")).plan().start()
			for range 2 {
				stopped.step(backwards)
				stopped.settle()
			}
			a.set(web, site.at("zoo")).plan().fails("Port has two owners")
			w.wait(day)
			w.expect("clashes", len(w.snapshot(poolName).Clashes), 1)
			a.deliver(web.label("changed"), app("site", "http=105").at("zoo"))
			w.expectClaims("site:105", "web:80")
			a.plan().quiet()
		},
		"an heir shares with the whole family, so a second replacement can follow an unfinished one": func(w *world) {
			a := staticWeb(w)
			halfway(a.plan(replaceWebCreateFirst), 2)
			for _, createFirst := range []bool{false, true} {
				w.goBack(func() {
					again := a.copy().plan(flags{replace: []string{"web"}, createFirst: createFirst, target: "web"})
					halfway(again, map[bool]int{false: 3, true: 2}[createFirst])
					w.expect("clashes", len(w.snapshot(poolName).Clashes), 0)
				})
			}
		},
		"a read-only plan goes by an earlier plan's note": func(w *world) {
			a := staticWeb(w)
			a.plan(replaceWeb).ok()
			a.plan(flags{replace: []string{"web"}, createFirst: true, readOnly: true}).apply().quiet()
		},
		"a note lapses with a change of its claim": func(w *world) {
			a := staticWeb(w)
			a.plan(replaceWeb).ok()
			a.deliver(web.label("changed"))
			w.workspace("a", web).plan().fails("Name is taken")
		},
		"a state with only a deposed object recovers": func(w *world) {
			a := staticWeb(w)
			halfway(a.set(site).plan(replaceWebCreateFirst), 1)
			a.plan().shows("site:80").apply().quiet()
			w.expectClaims("site:80")
		},
		"a deposed object with an heir passes nothing on": func(w *world) {
			a := staticWeb(w)
			halfway(a.set(site).plan(replaceWebCreateFirst), 2)
			for _, order := range []func(int) int{inOrder, backwards} {
				w.choose = order
				a.set(site, web.at("a")).plan().fails("Name is taken")
			}
			w.workspace("b").importAs(web).plan().fails("Claim is being replaced")
		},
		"an heir that state never got is dropped by the next change": func(w *world) {
			a := staticWeb(w)
			for _, next := range []flags{replaceWebCreateFirst, replaceWeb, {}} {
				for _, heir := range []spec{web, site} {
					halfway(a.copy().set(heir).plan(replaceWebCreateFirst), 2)
					saved := a.set(web.label(fmt.Sprint(next, heir))).plan(next)
					saved.warns("Replacement is unfinished", "PORTPLAN_REPAIR=resume")
					saved.apply().ok()
					w.expectClaims("web:80")
				}
			}
		},
		"so it is by a change of pool": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(web)
			halfway(a.copy().plan(replaceWebCreateFirst), 2)
			a.deliver(web.in("other"))
			w.expectClaims()
		},
		"what only that heir had is logged as freed": func(w *world) {
			a := staticWeb(w)
			halfway(a.copy().set(app("web", "http", "more")).plan(replaceWebCreateFirst), 2)
			a.deliver(web.label("changed"))
			w.expect("before", w.lastOwner(100, ""), "web")
		},
	}.run(t)
}

func TestChangedAddress(t *testing.T) {
	// applyBothWays applies a plan with the old address first, and then from the start with the new one first.
	applyBothWays := func(w *world, saved *savedPlan) {
		for _, order := range []func(int) int{inOrder, backwards} {
			w.goBack(func() {
				w.choose = order
				saved.apply().quiet()
				w.expect("claims", len(w.snapshot(poolName).Claims), 2)
			})
		}
	}
	rules{
		"the new resource inherits, whichever is planned and applied first": func(w *world) {
			a := staticWeb(w).set(web.at("zoo"))
			for _, f := range []flags{{readOnly: true}, {}, {noRefresh: true}, {readOnly: true}} {
				for _, order := range []func(int) int{inOrder, backwards} {
					w.choose = order
					applyBothWays(w, a.copy().plan(f).shows("web:80"))
				}
			}
		},
		"so it does under the name of an earlier plan": func(w *world) {
			a := staticWeb(w)
			a.copy().set(site).plan(replaceWeb).ok()
			applyBothWays(w, a.set(site.at("zoo")).plan().shows("site:80"))
		},
		"an apply that gives up waiting for the destroy loses nothing": func(w *world) {
			a := staticWeb(w).set(web.at("zoo"))
			slow := a.plan(flags{readOnly: true}).start()
			slow.step(backwards)
			slow.settle()
			slow.finish(inOrder)
			slow.fails("Name is taken")
			a.plan().shows("web:80").apply().quiet()
		},
		"nor does one that stops after the destroy": func(w *world) {
			a := staticWeb(w).set(web.at("zoo"))
			halfway(a.plan(), 1)
			a.plan().shows("web:80")
		},
		"a resource that is forgotten passes nothing on": func(w *world) {
			a := staticWeb(w)
			run := a.run(flags{})
			run.See(a.state["web"].Token)
			_, _ = run.Read(w.context(), w.platform.states()[0])
			_, problems := run.Plan(w.context(), web.proposal(nil, nil))
			w.outcome(problems).fails("Name is taken")
		},
		"if it looks tainted and does, releasing the name frees the old claim alone": func(w *world) {
			a := staticWeb(w)
			forgetting := a.taint("web").plan()
			forgetting.changes[0].prior, forgetting.changes[0].replace = nil, false
			forgetting.apply().quiet()
			a.plan().quiet()
			w.release(byName(web))
			w.expectClaims("web:80")
			a.plan().quiet()
			w.release(byName(web))
			w.expectClaims()
		},
		"a destroy after an abandoned replacement reserves nothing": func(w *world) {
			a := staticWeb(w)
			a.plan(replaceWeb).ok()
			a.deliver()
			w.workspace("b").deliver(app("api", "http=80"))
		},
	}.run(t)
}
