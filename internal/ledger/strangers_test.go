package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// In these tests, two states have one workspace name.

func TestLookAlikes(t *testing.T) {
	rules{
		"one is refused in its plan, unless a replacement is pending": func(w *world) {
			a := staticWeb(w)
			w.workspace("a", web).plan().fails("Name is taken", "PORTPLAN_REPAIR=resume")
			a.plan(replaceWeb).ok()
			w.workspace("b", web).plan().fails("Name is taken", `in workspace "a"`, "import")
			other := w.workspace("a").deliver(app("api", "http"))
			other.set(app("api", "http"), web).plan().fails("Name is taken")
		},
		"then it is refused in its apply, however often it tries, and the replacement goes on": func(w *world) {
			a := staticWeb(w)
			for _, next := range []spec{web, site} {
				w.goBack(func() {
					saved := a.copy().set(next).plan(replaceWebCreateFirst)
					lookAlike := w.workspace("a", next).plan()
					lookAlike.apply().fails("Inconsistent final plan")
					lookAlike.apply().fails("Inconsistent final plan")
					w.expectClaims("web:80")
					saved.apply().quiet()
					w.expectClaims(next.Name + ":80")
				})
			}
		},
		"a plan that was saved before the name was taken gains nothing from a note": func(w *world) {
			stale := w.workspace("a", web).plan().shows("web:100")
			w.workspace("a").deliver(web).plan(replaceWeb).shows("web:100")
			stale.apply().fails("Inconsistent final plan")
			w.expectClaims("web:100")
		},
		"nor does a saved replacement whose claim has been imported": func(w *world) {
			stale := w.workspace("a").deliver(web).plan(replaceWebCreateFirst)
			b := w.workspace("a").importAs(web).deliver(web)
			b.plan(replaceWeb).ok()
			stale.apply().fails("Inconsistent final plan")
			w.expectClaims("web:100")
		},
		"or has been released, and made again": func(w *world) {
			stale := w.workspace("a").deliver(web).plan(replaceWebCreateFirst)
			w.release(byName(web))
			w.workspace("a").deliver(web).plan(replaceWeb).shows("web:100")
			stale.apply().fails("Inconsistent final plan")
			w.expectClaims("web:100")
		},
		"of an owner and an importer that both plan a replacement, the first to apply has the claim": func(w *world) {
			a := w.workspace("a").deliver(web)
			b := w.workspace("a").importAs(web)
			importers := b.plan(replaceWebCreateFirst)
			owners := a.plan(replaceWebCreateFirst)
			w.expect("warnings", importers.apply().summaries(), []string{"Claims are taken back"})
			owners.apply().fails("Name is taken")
			w.expectClaims("web:100")
			a.set().plan().warns("Claim was taken over")
		},
		"a read-only importer does not go by the owner's note": func(w *world) {
			w.workspace("a").deliver(web).plan(replaceWeb).ok()
			w.workspace("a").importAs(web).plan(flags{replace: []string{"web"}, readOnly: true}).apply().fails("Inconsistent final plan")
			w.expectClaims("web:100")
		},
		"a note serves one create": func(w *world) {
			a := w.workspace("a").deliver(web)
			copied := a.copy().plan(replaceWebCreateFirst)
			first := a.plan(replaceWebCreateFirst)
			between(copied, func() { halfway(first, 2) }).fails("Name is taken")
		},
		"a create is refused if its note has been replaced since its plan": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			saved := a.copy().set(app("api", "http"), site).plan(replaceWebCreateFirst)
			between(saved, func() {
				a.set(site.at("api"), web).plan(flags{replace: []string{"api"}}).ok()
				a.set(app("api", "http"), site).plan(replaceWeb).ok()
			}).fails("Name is taken")
		},
		"a takeover is refused if a replacement has begun since its plan": func(w *world) {
			a := w.workspace("a").deliver(web)
			between(w.workspace("b").importAs(web).plan(), func() { halfway(a.set(site).plan(replaceWebCreateFirst), 2) }).fails("Claim is being replaced")
			w.workspace("a", web).plan(resume).fails("Claim is being replaced")
		},
		"an import of an unfinished replacement takes both halves": func(w *world) {
			a := w.workspace("a").deliver(web)
			halfway(a.copy().plan(replaceWebCreateFirst), 2)
			w.workspace("b").importAs(web).deliver(web)
			w.expectClaims("web:100")
			a.plan().warns("Claim was taken over")
		},
	}.run(t)
}

func TestResume(t *testing.T) {
	rules{
		"one run takes back all that a killed apply left": func(w *world) {
			var apps []spec
			for n := range 30 {
				apps = append(apps, app(fmt.Sprint("app-", n)))
			}
			a := w.workspace("a", append(apps, pool("own", "1-9"), web)...)
			a.copy().plan().apply().quiet()
			var failed *savedPlan
			w.expect("the wait", elapsed(func() { failed = a.plan() }), 2*time.Second)
			w.expect("errors", len(failed.problems), 32)
			a.plan(flags{repair: ledger.Resume, readOnly: true}).fails("Cannot write to the ledger")
			w.expect("warnings", a.plan(resume).apply().summaries(), []string{"Claims are taken back"})
			a.plan().quiet()
			w.expect("claims", len(w.snapshot(poolName).Claims), 32)
			w.expect("ports", a.state["web"].holding.Numbers(), "100")
		},
		"it takes nothing from another workspace, nor from this state": func(w *world) {
			a := staticWeb(w)
			w.workspace("b", web).plan(resume).fails("Name is taken")
			a.copy().set(site).plan(replaceWeb).ok()
			w.workspace("a", site).plan(resume).apply().fails("Inconsistent final plan")
			a.copy().taint("web").plan(flags{repair: ledger.Resume, readOnly: true}).shows("web:80")
			a.set(web, web.at("zoo")).plan(resume).fails("Name is used twice")
			a.set(site, web.at("zoo")).plan(resume).fails("another resource in this plan")
		},
		"the state that had the claim is told": func(w *world) {
			a := staticWeb(w)
			w.workspace("a", web).plan(resume).apply(resume).quiet()
			a.plan().warns("Claim was taken over")
			w.expectClaims("web:80")
		},
		"it serves a state that missed a replacement, in whole or in part": func(w *world) {
			a := staticWeb(w)
			for _, f := range []flags{replaceWeb, replaceWebCreateFirst} {
				for calls := range 4 {
					halfway(a.copy().plan(f), calls+1)
					a.plan(resume).shows("web:80").apply(resume).quiet()
					w.expectClaims("web:80")
				}
			}
		},
		"a state that missed one may not leave its heir in the old pool": func(w *world) {
			w.workspace("others").deliver(pool("other", "80-109"))
			a := staticWeb(w)
			for _, f := range []flags{replaceWeb, replaceWebCreateFirst} {
				w.goBack(func() {
					a.copy().set(site).plan(f).apply().quiet()
					a.copy().set().plan().warns("State has missed a replacement", `app "site"`)
					a.copy().set(site.in("other")).plan(resume).fails("keep that name and pool")
					resumed := a.copy().set(site)
					resumed.plan(resume).apply(resume).quiet()
					resumed.deliver(site.in("other"))
					w.expectClaims()
					w.expectClaimsIn("other", "site:80")
				})
			}
		},
		"it frees nothing of a state that has many deposed objects": func(w *world) {
			a, f := w.workspace("a"), flags{createFirst: true}
			for n := range 15 {
				name := fmt.Sprint("app-", n)
				a.config[name], f.replace = app(name), append(f.replace, name)
			}
			a.plan().apply().quiet()
			stopped := a.plan(f).start()
			for _, q := range stopped.stages[1] {
				q.calls = q.calls[:2]
			}
			stopped.finish(inOrder)
			w.choose = func(count int) int { return min(1, count-1) }
			a.plan(resume).apply(resume).quiet()
			w.expect("claims", len(w.snapshot(poolName).Claims), 16)
		},
		"nor a successor that the run has met, or that an apply cannot see": func(w *world) {
			a := staticWeb(w)
			stopped := a.set(web.at("zoo")).plan().start()
			for range 2 {
				stopped.step(backwards)
				stopped.settle()
			}
			unrefreshed := a.run(resume)
			_, problems := unrefreshed.Plan(w.context(), web.proposal(a.state["web"], nil))
			w.outcome(problems).warns("Replacement is unfinished")
			refreshed := a.run(resume)
			refreshed.See(a.state["zoo"].Token)
			_, _ = refreshed.Read(w.context(), a.states()[0])
			_, problems = refreshed.Plan(w.context(), web.proposal(a.state["web"], nil))
			w.outcome(problems).quiet()
			w.expectClaims("web:80", "web:80")
		},
		"it serves one name in two pools": func(w *world) {
			w.workspace("others").deliver(pool("other", "100"))
			a := w.workspace("a").deliver(web).set(web, web.in("other").at("zoo"))
			for range 2 {
				a.copy().plan(flags{replace: []string{"web", "zoo"}}).apply().quiet()
				a.plan(resume).apply(resume).quiet()
			}
		},
		"a state's own token comes before a look-alike's note": func(w *world) {
			a := staticWeb(w)
			halfway(a.copy().set(app("web", "http=105")).plan(replaceWebCreateFirst), 2)
			w.workspace("a", web).plan(resume).shows("web:105")
			a.taint("web").plan(flags{noRefresh: true}).shows("web:80")
		},
		"it says how to free what it cannot take": func(w *world) {
			a := staticWeb(w)
			w.workspace("a").deliver(site)
			a.set(site).plan(resume).fails("portplan release nodes app/site")
		},
		"and a resource that was joining a pool": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http=105").in("")).set(web)
			a.copy().plan().apply().quiet()
			a.plan().fails("PORTPLAN_REPAIR=resume")
			a.plan(resume).shows("web:105").apply().ok()
			w.expectClaims("web:105")
		},
	}.run(t)
}
