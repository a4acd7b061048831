package ledger_test

import (
	"errors"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// between runs something after an apply's first call, which is its own plan.
func between(saved *savedPlan, meanwhile func()) *applying {
	a := saved.start()
	a.step(inOrder)
	a.settle()
	meanwhile()
	a.finish(inOrder)
	return a
}

func TestUniqueness(t *testing.T) {
	rules{
		"the commit checks the numbers again": func(w *world) {
			between(w.workspace("a", app("web", "http")).plan(), func() { w.workspace("b").deliver(app("api", "http=100")) }).
				fails(`port 100 belongs to app "api"`, "nothing was recorded")
			w.expectClaims("api:100")
		},
		"so does that of an update": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http")).set(app("web", "http", "more"))
			between(a.plan(), func() { w.workspace("b").deliver(app("api", "http=101")) }).fails("Port is taken")
			w.expectClaims("api:101", "web:100")
		},
		"the commit checks the name again": func(w *world) {
			between(w.workspace("a", app("web", "http")).plan(), func() { w.workspace("b").deliver(app("web", "http=105")) }).fails("Name is taken")
			w.expectClaims("web:105")
		},
		"the commit checks the pool again": func(w *world) {
			a := w.workspace("a", app("web", "http=109"))
			between(a.plan(), func() { w.platform.deliver(pool(poolName, "100-108")) }).fails("outside its ports")
			between(a.set(app("web", "http")).plan(), func() { w.platform.deliver() }).fails("Pool not found")
			a.plan().fails("Pool not found")
		},
		"a refusal is made on a fresh load": func(w *world) {
			b := w.workspace("b").deliver(app("api", "http=100"))
			a := w.workspace("a")
			run := a.run(flags{})
			_, problems := run.Plan(w.context(), app("first", "http").proposal(nil, nil))
			w.outcome(problems).ok()
			b.deliver()
			_, problems = run.Plan(w.context(), app("web", "http=100").proposal(nil, nil))
			w.outcome(problems).ok()
		},
		"a name serves one resource": func(w *world) {
			w.workspace("a", app("web", "http"), app("web", "http").at("twin")).plan().fails("Name is used twice")
			b := w.workspace("b").deliver(app("api", "http"), app("db", "sql"))
			w.workspace("c", app("api", "http")).plan().fails("Name is taken", `in workspace "b"`, `id = "nodes/api"`)
			w.workspace("c").deliver(app("web", "http")).set(app("api", "http").at("web")).plan().fails("Name is taken")
			w.choose = backwards
			b.set(app("api", "http").at("a"), app("site", "http").at("api"), app("db", "sql")).plan().fails("Name is taken")
		},
		"a claim serves one resource": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http"))
			a.importAs(app("web", "http").at("x")).config["x"] = app("site", "http").at("x")
			a.plan().fails("Name is used twice")
		},
		"a pool cannot shrink past a claim": func(w *world) {
			shrunk := w.platform.set(pool(poolName, "100-108"))
			between(shrunk.plan(), func() { w.workspace("a").deliver(app("web", "http=109")) }).fails(`leave out 109 of app "web"`)
			shrunk.plan().fails("Pool would lose claimed ports")
		},
		"a plan goes by the definition that it plans": func(w *world) {
			w.platform.set(pool(poolName, "100-110"), app("web", "http=110")).plan().apply().quiet()
		},
		"addresses tell uses apart, if the pool says so": func(w *world) {
			w.platform.deliver(pool(poolName, "100", "address"))
			a := w.workspace("a").deliver(app("api", "http").on("h1"), app("web", "http").on("h2", "h3"))
			w.expectClaims("api:100", "web:100")
			a.deliver(app("api", "http").on("h1", "h4"), app("web", "http").on("h2", "h3"))
			a.set(app("api", "http").on("h1", "h3"), app("web", "http").on("h2", "h3")).plan().fails(`app "api"`, `app "web"`, "h3")
			w.platform.set(pool(poolName, "100")).plan().fails(`app "api" (its port "http") and app "web" (its port "http") both have port 100`)
			w.workspace("b", app("db", "sql")).plan().fails("Pool is full")
		},
		"a plan goes by the rule that it plans": func(w *world) {
			w.platform.set(pool(poolName, "100", "address"), app("api", "http").on("h1"), web.on("h2")).plan().shows("api:100", "web:100").apply().quiet()
		},
		"pins on unknown addresses refuse no one": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109", "address"))
			run := w.operator()
			for _, s := range []spec{app("api", "http=100"), app("db", "http=100").on("h1"), app("web", "http=100")} {
				proposal := s.proposal(nil, nil)
				proposal.Request.Addresses.Unknown = s.Hosts == nil
				_, problems := run.Plan(w.context(), proposal)
				w.outcome(problems).quiet()
			}
		},
		"a definition is checked": func(w *world) {
			w.platform.set(pool(poolName, "9-1")).plan().fails("Invalid port ranges")
			w.workspace("a", pool(poolName, "1-9")).plan().fails(`Pool "nodes" already exists`, `id = "nodes"`)
		},
		"a destroyed pool keeps its claims": func(w *world) {
			w.workspace("a").deliver(app("web", "http"))
			w.platform.plan(flags{replace: []string{"_nodes"}}).apply().quiet()
			w.platform.set().plan().apply().warns("Destroyed pool still has claims", `app "web"`)
			w.platform.set(pool(poolName, "101-109")).plan().fails("Pool would lose claimed ports")
		},
	}.run(t)
}

func TestOwnership(t *testing.T) {
	rules{
		"an import takes over at its apply": func(w *world) {
			from := w.workspace("from").deliver(web)
			saved := w.workspace("to").importAs(web).plan()
			saved.warns(`takes app "web" of pool "nodes" from workspace "from"`)
			from.plan().quiet()
			update := from.copy().set(web.label("changed")).plan()
			between(update, func() { saved.apply().ok() }).fails("Claim was taken over")
			from.plan().warns("Claim was taken over", `workspace "to"`)
			from.set(web.label("changed")).plan(flags{noRefresh: true}).fails("Claim was taken over")
			from.set().plan().apply().warns("It was only removed from this state")
			w.expectClaims("web:100")
		},
		"an import gets a token of its own, and frees what it drops": func(w *world) {
			from := w.workspace("from").deliver(app("web", "a", "b"))
			to := w.workspace("to").importAs(app("web", "b"))
			from.deliver(app("web", "a", "b", "c"))
			to.plan().shows("web:101").apply().ok()
			w.expect("claims", len(w.records("claim/"+to.state["web"].Token)), 1)
			w.workspace("b", app("api", "http")).plan().shows("api:103")
		},
		"an import of a destroyed claim is dropped, even in a rebuild": func(w *world) {
			from := w.workspace("from").deliver(web)
			to := w.workspace("to").importAs(web)
			from.deliver()
			w.rebuild(to)
			w.expectClaims()
		},
		"an import that is destroyed frees nothing": func(w *world) {
			w.workspace("from").deliver(web)
			w.workspace("to").importAs(web).set().plan().apply().warns("Imported claim was not freed")
			w.expectClaims("web:100")
		},
		"an import that is replaced takes over": func(w *world) {
			from := w.workspace("from").deliver(web)
			w.workspace("to").importAs(web).plan(flags{replace: []string{"web"}}).apply().ok()
			w.expectClaims("web:100")
			from.plan().warns("Claim was taken over")
		},
		"an import may follow the destroy of its old address": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http=105").at("old"))
			a.set().importAs(web).plan().apply().ok()
			w.expectClaims("web:105")
		},
		"an import follows the ledger, and is not ended by another name's end": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			b := w.workspace("b").importAs(web)
			a.deliver(app("web", "http", "more"))
			w.expect("ports", b.plan(refreshOnly).refreshed["web"].holding.Numbers(), "101-102")
			w.edit(journal.Changes{"claim/" + a.state["web"].Token: nil})
			w.rebuild(b)
			w.expectClaims("web:101")
		},
		"an import that is up to date gets no warning": func(w *world) {
			w.workspace("a").deliver(web)
			w.workspace("a").importAs(web).plan().quiet()
		},
		"a state that cannot be read is refused, where the ledger cannot speak for it": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			damaged := a.states()[0]
			damaged.Contents = func() (ledger.Contents, error) { return ledger.Contents{}, errors.New("a port is -5") }
			for _, next := range []spec{web, web.in("other")} {
				proposal := next.proposal(nil, nil)
				proposal.Prior = &damaged
				_, problems := a.run(flags{}).Plan(w.context(), proposal)
				w.outcome(problems).fails("Invalid state", "a port is -5")
				_, problems = ledger.PlanWithoutStore(proposal)
				w.outcome(problems).fails("Invalid state")
			}
			_, problems := w.operator().Rebuild(w.context(), poolName, stateFile([]ledger.State{damaged}), false)
			w.outcome(problems).fails("Invalid state")
		},
		"old state follows the ledger": func(w *world) {
			a := w.workspace("a").deliver(app("gone", "http"), web)
			old := a.copy()
			a.deliver(app("web", "http", "more"))
			old.plan(flags{noRefresh: true}).warns("Ledger is ahead of state")
			old.copy().set(app("gone", "http").label("changed")).plan(flags{noRefresh: true}).fails("Claim has ended")
			refreshed := old.plan().refreshed
			w.expect("resources", len(refreshed), 1)
			w.expect("ports", refreshed["web"].holding.Numbers(), "101-102")
		},
	}.run(t)
}

func TestChangeOfPool(t *testing.T) {
	start := func(w *world) *workspace {
		w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
		return w.workspace("a").deliver(app("web", "a=105", "b=106")).set(app("web", "a", "b").in("other"))
	}
	rules{
		"it keeps the numbers that the new pool can give": func(w *world) {
			a := start(w)
			w.workspace("b").deliver(app("api", "http=106").in("other"))
			a.plan().shows("web:100,105").apply().ok()
			w.expectClaims()
			w.expectClaimsIn("other", "api:106", "web:100,105")
			a.plan().quiet()
			w.expect("holds", len(w.snapshot(poolName).Holds), 2)
			w.expect("the last event", w.history()[len(w.history())-1].Note, `moved to pool "other"`)
			a.deliver(app("web", "a", "b"))
			w.expectClaims("web:100,105")
			w.expect("retirements", len(w.records("retired/")), 0)
		},
		"a number that is freed there after a plan is kept by the next": func(w *world) {
			a := start(w)
			b := w.workspace("b").deliver(app("api", "http=106").in("other"))
			a.plan().shows("web:100,105")
			b.deliver()
			a.plan().shows("web:105-106")
			b.set(app("api", "http=106").in("other")).plan().ok()
			a.deliver(app("web", "a", "b").in("other"))
			w.expectClaimsIn("other", "web:105-106")
		},
		"neither another workspace's plan nor a former number moves it": func(w *world) {
			a := start(w)
			w.workspace("b").deliver(app("api", "http=106").in("other")).deliver().set(app("db", "sql=105").in("other")).plan().ok()
			w.workspace("a").deliver(app("web", "a", "b").in("other")).deliver().set(app("mail", "smtp=106").in("other")).plan().ok()
			a.plan().shows("web:105-106")
			w.workspace("c", app("late", "http=105").in("other")).plan().ok()
			a.plan().shows("web:105-106").apply().quiet()
		},
		"a pick of its own plan gives way": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(web).set(app("api", "http").in("other"), web.in("other"))
			a.plan().fails("Port was just picked for another resource", "plan again")
			a.plan().shows("api:101", "web:100").apply().ok()
		},
		"so does the pick of one that has to move, and that moves no other": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "101-109"))
			a := w.workspace("a").deliver(app("a", "x"), app("b", "x"), app("c", "x"))
			a.set(app("a", "x").in("other"), app("b", "x").in("other"), app("c", "x").in("other")).plan().fails("plan again")
			a.plan().shows("a:103", "b:101", "c:102").apply().ok()
		},
		"of two that need one number, the user says which moves": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(app("api", "http=105").in(""), app("web", "http=105"))
			for _, order := range []func(int) int{inOrder, backwards} {
				w.choose = order
				a.set(app("api", "http").in("other"), web.in("other")).plan().fails("brings port 105", "apply first")
				a.set(app("api", "http=105").in("other"), web.in("other")).plan().fails("Port is taken")
			}
			a.deliver(app("api", "http").in("other"), web)
			a.set(app("api", "http").in("other"), web.in("other")).plan().apply().warns("pin it")
			w.expectClaimsIn("other", "api:105", "web:100")
		},
		"a saved plan that had to pick stands when the number is freed": func(w *world) {
			a := start(w)
			b := w.workspace("b").deliver(app("api", "http=106").in("other"))
			between(a.plan().shows("web:100,105"), func() { b.deliver() }).ok()
			w.expectClaimsIn("other", "web:100,105")
		},
		"an abandoned merge moves no port": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(app("api", "http=105").in(""), app("web", "http=105"))
			a.set(app("api", "http").in("other"), web.in("other")).plan().fails("Port is taken")
			a.set(web.in("other")).plan().shows("web:105").apply().ok()
		},
		"a former number is no earlier plan's pick": func(w *world) {
			a := start(w)
			a.deliver(app("web", "a=108", "b=109").in("other"))
			a.set(app("web", "a", "b")).plan(flags{readOnly: true}).apply().ok()
			w.expectClaims("web:108-109")
		},
		"a saved plan that had to pick says why it no longer stands": func(w *world) {
			a := start(w)
			b := w.workspace("b").deliver(app("api", "http=106").in("other"))
			saved := a.plan().shows("web:100,105")
			b.deliver()
			a.plan().shows("web:105-106")
			saved.apply().fails(`"b" gets 106, not 100`)
		},
		"a rename is refused if a resource does not follow, or has been split off": func(w *world) {
			renamed := pool("hosts", "100-109").at("_nodes")
			w.platform.deliver(pool(poolName, "100-109"), web)
			w.platform.copy().set(renamed, web).plan().fails("Pool is being renamed", `leaves app "web"`)
			run := w.platform.run(flags{})
			_, _ = run.Plan(w.context(), web.proposal(w.platform.state["web"], nil))
			_, problems := run.Plan(w.context(), renamed.proposal(w.platform.state["_nodes"], nil))
			w.outcome(problems).fails("Pool is being renamed")
			w.platform.copy().named("split").plan().ok()
			w.platform.set(renamed, web.in("hosts")).plan().fails(`app "web" of workspace "split"`)
		},
		"a state that it cannot see is told, and its numbers are picked last": func(w *world) {
			unseen := w.workspace("platform").deliver(web)
			w.platform.deliver(pool("hosts", "100-109").at("_nodes"))
			unseen.plan().warns(`is now called "hosts"`)
			w.workspace("b", app("api", "http").in("hosts")).plan().shows("api:101")
			unseen.deliver(web.in("hosts")).plan().shows("web:100").quiet()
		},
		"a pool whose name is unknown is not taken for renamed": func(w *world) {
			w.workspace("a").deliver(web)
			w.platform.deliver(pool(poolName, "100-109").nameLater().poolLater())
		},
		"it is refused while another workspace has claims, and the way out shares no port": func(w *world) {
			renaming := w.platform.copy().set(pool("hosts", "100-109").at("_nodes"))
			a := w.workspace("a")
			between(renaming.plan(), func() { a.deliver(web) }).fails("Other workspaces use this pool")
			renaming.plan().fails(`app "web" of workspace "a"`, "static in both")

			old, next := pool(poolName, "100-109"), pool("hosts", "100-109")
			old.Definition.Static, next.Definition.Static = "100-109", "100-109"
			w.platform.deliver(old, next)
			w.workspace("b", app("db", "sql").in("hosts")).plan().fails()
			a.deliver(web.in("hosts"))
			w.platform.deliver(pool("hosts", "100-109"))
			w.workspace("b").deliver(app("db", "sql").in("hosts"))
			w.expectClaimsIn("hosts", "db:101", "web:100")
		},
		"state wins over a claim that a restore has brought back": func(w *world) {
			a := start(w)
			before := w.records("")
			a.plan().apply().ok()
			w.putBack(before)
			a.deliver(app("web", "a=108", "b=109").in("other"))
			a.set(app("web", "a", "b")).plan().shows("web:108-109").apply().ok()
		},
		"state that missed it follows": func(w *world) {
			a := start(w)
			old := a.copy()
			a.plan().apply().ok()
			old.plan(flags{noRefresh: true}).fails("Claim has ended")
			w.expect("pool", old.plan().shows("web:105-106").refreshed["web"].Pool, "other")
			old.taint("web").plan().shows("web:105-106")
		},
		"one that stopped halfway is finished": func(w *world) {
			a := start(w)
			old, before := a.copy(), w.records("")
			a.plan().apply().ok()
			w.putBack(before)
			old.plan().shows("web:105-106").apply().ok()
			w.expectClaims()
			w.expectClaimsIn("other", "web:105-106")
		},
		"a claim that was taken over does not move": func(w *world) {
			a := start(w)
			between(a.plan(), func() { w.workspace("b").importAs(app("web", "a", "b")).plan().apply().ok() }).fails("Claim was taken over")
			a.plan().fails("Claim was taken over")
			w.expectClaimsIn("other")
		},
		"it needs the old pool's ledger": func(w *world) {
			a := start(w)
			between(a.plan(), func() { w.putBack(nil) }).fails("Ledger is missing or behind")
			a.plan().fails("Ledger is missing or behind")
			a.set(app("web", "a", "b").poolLater()).plan(flags{readOnly: true}).fails("Ledger is missing or behind")
			w.expectClaimsIn("other")
		},
		"a move that its new pool has lost closes that pool": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(web.in("other")).set(web)
			old, before := a.copy(), w.records("")
			a.plan().apply().ok()
			w.putBack(before)
			old.plan().fails("has moved into the pool")
			w.expectClosed(true)
			w.reopen(true).quiet()
			old.plan().fails("reopened without it")
			w.expectClosed(false)
		},
		"a move back that the pool has lost closes it": func(w *world) {
			a := start(w)
			a.plan().apply().ok()
			before := w.records("")
			a.deliver(app("web", "a", "b"))
			w.putBack(before)
			a.plan().warns("the ledger has no record of it")
		},
		"it warns of another workspace, and keeps the old name taken": func(w *world) {
			a := start(w)
			a.name = "b"
			a.plan().warns("another workspace name")
			a.name = "a"
			a.config["zoo"] = app("web", "a", "b").at("zoo")
			a.plan().fails("Name is taken")
			w.choose = backwards
			a.importAs(app("web", "a", "b").at("zoo")).plan().fails("Name is used twice")
		},
		"a range brings its spare numbers": func(w *world) {
			start(w)
			whole, gapped := app("range", "a", "b", "c"), app("range", "a", "c")
			whole.Contiguous, gapped.Contiguous = true, true
			w.workspace("b").deliver(whole).deliver(gapped).deliver(gapped.in("other"))
			w.expectClaimsIn("other", "range:100-102")
			w.expect("holds", len(w.snapshot("other").Holds), 0)
		},
		"an import is applied first": func(w *world) {
			start(w)
			w.workspace("b").importAs(app("web")).set(app("web").in("other")).plan().fails("Import is not applied yet")
			w.workspace("b").importAs(app("web")).set(app("web").poolLater()).plan().ok()
		},
		"an unknown pool hides the numbers, and keeps them": func(w *world) {
			a := start(w).set(app("web", "a", "b").poolLater())
			a.plan().shows("web:").apply().ok()
			w.expectClaims("web:105-106")
		},
		"leaving every pool frees, and joining one keeps": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http=105")).deliver(app("web", "http=106").in(""))
			w.expectClaims()
			w.expect("the last event", w.history()[2].Note, "left the pool")
			a.deliver(app("web", "http"))
			w.expectClaims("web:106")
		},
		"a renamed pool takes its workspace's apps along, and new ones leave their numbers": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), web)
			w.platform.set(pool("hosts", "100-109").at("_nodes"), app("api", "http").in("hosts"), web.in("hosts"))
			w.platform.plan(flags{readOnly: true}).shows("api:101", "web:100").apply().ok()
			_, problems := w.operator().List(w.context(), poolName, ledger.App)
			w.outcome(problems).fails(`is now called "hosts"`)
		},
	}.run(t)
}
