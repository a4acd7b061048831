package ledger_test

import (
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

// sharedPool has the team "pay", which may have three ports and two in a workspace, the role of 108-109, and names under pay/.
func sharedPool(change ...func(*policy.Definition)) spec {
	rules := policy.Definition{Teams: map[string]policy.Team{
		"pay": {Workspaces: []string{"pay*"}, Roles: []string{"pay"}, Names: []string{"pay/*"}, MaxPorts: new(3), MaxPortsPerWorkspace: new(2)},
	}}
	for _, apply := range change {
		apply(&rules)
	}
	definition := pool(poolName, "100-109").with(rules)
	definition.Definition.Roles = map[string]string{"pay": "108-109"}
	return definition
}

func TestQuotas(t *testing.T) {
	const over = "Quota exceeded"
	// full returns a workspace of a team that has all that it may.
	full := func(w *world) *workspace {
		w.platform.deliver(sharedPool())
		w.workspace("pay-1").deliver(app("db", "a", "b"))
		return w.workspace("pay-2").deliver(web)
	}
	rules{
		"the whole plan counts, and no hold does": func(w *world) {
			w.platform.deliver(sharedPool())
			w.workspace("pay-1", app("a", "x"), app("b", "x"), app("c", "x")).plan().fails(over)
			w.workspace("pay-1", app("a", "x=101").nameLater(), app("b", "x=102", "y=103").nameLater()).plan().fails(over)
			w.workspace("pay-1").deliver(app("a", "x"), app("b", "x"))
			w.workspace("pay-2", app("d", "x", "y")).plan().fails(over)
			w.workspace("other").deliver(app("d", "x", "y", "z"))
		},
		"what is freed or changed counts no more": func(w *world) {
			full(w).deliver(web.label("changed")).deliver().deliver(app("api", "http"))
			a := w.workspace("pay-1", app("db", "a", "b")).importAs(app("db", "a", "b")).deliver(app("db", "a", "b"))
			a.set(app("zoo", "a", "b")).plan().fails(over)
			run := a.set(app("db", "a")).plan().apply().run
			_, problems := run.Plan(w.context(), app("zoo", "a").proposal(nil, nil))
			w.outcome(problems).quiet()
		},
		"the commit counts again": func(w *world) {
			w.platform.deliver(sharedPool())
			between(w.workspace("pay-1", app("a", "x", "y")).plan(), func() { w.workspace("pay-2").deliver(app("b", "x", "y")) }).fails(over, "nothing was recorded")
		},
		"a full team replaces, renames and changes addresses": func(w *world) {
			a := full(w)
			for _, f := range []flags{replaceWeb, replaceWebCreateFirst} {
				a.plan(f).apply().quiet()
			}
			a.deliver(site).deliver(site.at("zoo"))
			a.set(app("site", "http", "more").at("zoo")).plan().fails(over)
		},
		"a replacement counts once, between its halves and while they overlap": func(w *world) {
			a := full(w)
			w.goBack(func() {
				halfway(a.copy().plan(replaceWeb), 1)
				w.workspace("pay-3", app("api", "http")).plan().fails(over)
				a.copy().plan().ok()
				w.wait(time.Hour)
				w.workspace("pay-3").deliver(app("api", "http"))
				a.copy().plan().fails(over)
			})
			w.release(byName(app("db")))
			halfway(a.plan(replaceWebCreateFirst), 2)
			w.workspace("pay-3").deliver(app("api", "x", "y"))
		},
		"a replacement that grows counts once, and one in a team over its quota goes on": func(w *world) {
			w.platform.deliver(sharedPool())
			a := w.workspace("pay-1").deliver(web)
			a.set(app("web", "http", "more")).plan(replaceWeb).apply().quiet()
			w.platform.deliver(sharedPool(func(rules *policy.Definition) {
				rules.Teams["pay"] = policy.Team{Workspaces: []string{"pay*"}, MaxPorts: new(1)}
			}))
			a.set(app("web", "http", "more").at("zoo")).plan(flags{readOnly: true}).apply().quiet()
		},
		"a workspace's own claim is not new to it under another name, or when it resumes": func(w *world) {
			full(w)
			w.workspace("pay-1", app("db", "a", "b")).plan(resume).ok()
			w.workspace("other").deliver(app("api", "x", "y", "z")).named("pay-3").deliver(app("api", "x", "y", "z").label("changed"))
		},
		"what comes from another pool is new": func(w *world) {
			full(w)
			w.workspace("others").deliver(pool("other", "105"))
			w.workspace("pay-3").deliver(app("api", "x").in("other")).set(app("api", "x")).plan().fails(over)
		},
		"an import counts where it arrives": func(w *world) {
			full(w)
			w.workspace("other").deliver(app("api", "http"))
			w.workspace("pay-2").importAs(app("api", "http")).plan().fails(over)
			w.workspace("pay-1").importAs(web).plan().fails(over)
			w.workspace("pay-3").importAs(web).plan().apply().ok()
		},
		"a claim counts for another team only once it is renamed": func(w *world) {
			a := full(w).named("other")
			a.plan().ok()
			w.workspace("pay-3", app("api", "http")).plan().fails(over)
			a.plan(flags{repair: ledger.Rename}).ok()
			w.workspace("pay-3").deliver(app("api", "http"))
		},
	}.run(t)
}

func TestPoolRules(t *testing.T) {
	needsLabel := func(rules *policy.Definition) { rules.RequiredLabels = []string{"label"} }
	rules{
		"a team's names and role are its own, also by import": func(w *world) {
			w.platform.deliver(sharedPool())
			w.workspace("other", app("pay/web", "http")).plan().fails("pay/*")
			w.workspace("other", app("web", "http=108")).plan().fails(`"pay"`)
			w.workspace("pay-1").deliver(app("pay/web", "http"))
			w.workspace("other").importAs(app("pay/web", "http")).plan().fails("pay/*")
		},
		"a plan goes by the rules that it plans, and the commit by those stored": func(w *world) {
			w.platform.copy().set(sharedPool(needsLabel), web).plan().fails("label")
			between(w.workspace("a", web).plan(), func() { w.platform.deliver(sharedPool(needsLabel)) }).fails("label")
			w.platform.deliver(sharedPool(), web)
		},
		"a tighter rule refuses only what is new, even when the pool is renamed": func(w *world) {
			w.platform.deliver(sharedPool(), web)
			w.platform.deliver(sharedPool(needsLabel), web).plan(replaceWeb).apply().quiet()
			renamed := sharedPool(needsLabel)
			renamed.Name, renamed.Pool = "hosts", "hosts"
			w.platform.deliver(renamed, web.in("hosts"))
		},
		"a full pool names who has the most, and a taken port the rule that would allow it": func(w *world) {
			w.platform.deliver(pool(poolName, "100-102"))
			w.workspace("light").deliver(web.on("h1"))
			w.workspace("heavy").deliver(app("db", "a", "b"))
			w.workspace("c", app("api", "http")).plan().fails("Pool is full", `"heavy" (2) and "light" (1)`)
			w.workspace("c", app("api", "http=100").on("h2")).plan().fails("Port is taken", "unique_per")
		},
	}.run(t)
}
