package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

func TestHolds(t *testing.T) {
	rules{
		"a plan's number is kept for its apply": func(w *world) {
			saved := w.workspace("a", app("web", "http")).plan().shows("web:100")
			w.workspace("b").deliver(app("api", "http"))
			saved.apply().quiet()
			w.expectClaims("api:101", "web:100")
			w.expect("holds", len(w.records("holds/")), 0)
		},
		"the apply may reach resources in another order": func(w *world) {
			saved := w.workspace("a", app("api", "http"), app("web", "http")).plan().shows("api:100", "web:101")
			w.choose = backwards
			saved.apply().quiet()
		},
		"a hold lasts a week from the last plan": func(w *world) {
			w.platform.deliver(pool(poolName, "100-999"))
			w.workspace("a", app("abandoned", "http")).plan().shows("abandoned:100")
			renewed := w.workspace("b", app("renewed", "http"))
			renewed.plan().shows("renewed:101")
			w.wait(week - time.Hour)
			renewed.plan().shows("renewed:101")
			w.workspace("c", app("early", "http")).plan().shows("early:102")
			w.wait(time.Hour)
			w.workspace("d", app("late", "http"), app("later", "http")).plan().shows("late:100", "later:103")
		},
		"an expired hold serves while its number is free, and yields to a live one": func(w *world) {
			a := w.workspace("a", app("api", "http"), app("web", "http"))
			a.plan().shows("api:100", "web:101")
			w.wait(week)
			w.workspace("b", app("db", "sql")).plan().shows("db:100")
			a.set(app("web", "http")).plan().shows("web:101")
			again := a.set(app("api", "http")).plan().shows("api:102")
			again.warns(`"http" gets 102, not 100`)
			a.plan().warns(`"http" gets 102, not 100`)
		},
		"a second plan of the same request writes nothing": func(w *world) {
			w.platform.deliver(pool(poolName, "100-999"))
			a := w.workspace("a", app("web", "http"))
			a.plan().ok()
			before := w.backup()
			a.plan().quiet()
			w.expect("the store", w.backup(), before)
		},
		"a plan with no changes writes nothing": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http"))
			w.workspace("b", app("abandoned", "http")).plan().ok()
			w.wait(30 * day)
			before := w.backup()
			a.plan().quiet()
			w.platform.plan().quiet()
			w.expect("the store", w.backup(), before)
			w.expect("live holds", len(w.snapshot(poolName).Holds), 0)
		},
		"a full pool gives the number whose plan is oldest": func(w *world) {
			w.platform.deliver(pool(poolName, "100-101"))
			first := w.workspace("a", app("first", "http"))
			first.plan().shows("first:100")
			w.workspace("b", app("second", "http")).plan().shows("second:101")
			first.plan().shows("first:100")
			w.workspace("c", app("third", "http")).plan().shows("third:101")
		},
		"a pin beats a hold only once it is applied": func(w *world) {
			a := w.workspace("a", app("web", "a", "b"))
			saved := a.plan().shows("web:100-101")
			b := w.workspace("b", app("api", "http=100"))
			b.plan().quiet()
			a.copy().plan().shows("web:100-101")
			b.plan().apply().ok()
			saved.apply().fails(`"a" gets 102, not 100`, "plan again")
		},
		"an abandoned pin breaks no saved plan": func(w *world) {
			saved := w.workspace("a", app("web", "http")).plan()
			rival := w.workspace("b", app("api", "http=100")).plan()
			saved.apply().quiet()
			rival.apply().fails(`port 100 belongs to app "web" (its port "http"), from workspace "a"`, "plan again")
		},
		"two plans of one resource keep their own numbers": func(w *world) {
			a := w.workspace("a", app("web", "http"))
			saved := a.plan().shows("web:100")
			w.workspace("b").deliver(app("api", "http=101"))
			wider := app("web")
			wider.Ports["http"] = ports.Block{Size: 3}
			a.copy().set(wider).plan().shows("web:102-104")
			saved.apply().quiet()
		},
		"so do plans that differ only in addresses": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109", "address"))
			a := w.workspace("a", web.on("h1"))
			saved := a.plan().shows("web:100")
			w.workspace("b").deliver(app("api", "http=100").on("h2"))
			a.copy().set(web.on("h2")).plan().shows("web:101")
			saved.apply().quiet()
		},
		"a plan's pick beats a number that the port had before": func(w *world) {
			w.edit(map[string][]byte{"holds/app/web": fmt.Appendf(nil, `[
				{"port":"http","start":104,"size":1,"reason":"picked","at":%[1]d,"order":1},
				{"port":"http","start":105,"size":1,"reason":"freed","at":%[1]d,"order":2}]`, w.now().Unix())})
			w.workspace("a", web).plan().shows("web:104")
		},
		"another plan's picks are no obstacle to their own resource": func(w *world) {
			a := w.workspace("a", app("web", "old"))
			a.plan().shows("web:100")
			a.set(app("web", "new")).plan().shows("web:100")
		},
		"a port that its owner has does not differ from an earlier plan": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.edit(map[string][]byte{"holds/app/web": []byte(`[{"port":"http","start":105,"size":1,"reason":"picked","at":0,"order":1}]`)})
			a.plan().quiet()
		},
		"a pin displaces a pick of the same plan, once": func(w *world) {
			a := w.workspace("a", app("api", "http"), app("web", "http=100"))
			a.plan().fails(`already picked for app "api"`, "plan again")
			a.plan().shows("api:101", "web:100").apply().ok()
		},
		"a pin is never picked later in its plan": func(w *world) {
			w.platform.deliver(pool(poolName, "100"))
			w.workspace("a", app("api", "http=100"), app("web", "http")).plan().fails("Pool is full")
			w.workspace("a", app("api", "http"), app("web", "http=100")).plan().fails("Pool is full")
			w.workspace("a", app("api", "http=100"), app("web", "http=100")).plan().fails(`app "api" in this same plan`)
		},
		"a pin counts while its owner's name is unknown": func(w *world) {
			a := w.workspace("a", app("db", "sql=100").nameLater(), web)
			a.plan().shows("db:100", "web:101").apply().quiet()
			a.set(app("db", "sql=105").nameLater(), web).plan().apply().ok()
			w.workspace("b", app("a", "x=109").nameLater(), app("b", "x=109").nameLater()).plan().fails("whose name is not known yet")
		},
		"a freed number is picked last, and goes back to its port": func(w *world) {
			a := w.workspace("a").deliver(app("old", "http"), app("web", "a", "b"))
			a.deliver(app("web", "b"))
			w.workspace("b", app("api", "http")).plan().shows("api:103")
			a.set(app("web", "b", "c")).plan().shows("web:102,104")
			a.set(app("old", "http"), app("web", "b")).plan().shows("old:100", "web:102")
		},
		"a freed number that another plan counts on does not go back": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http")).deliver()
			w.workspace("b", app("api", "http=100")).plan().ok()
			a.set(app("web", "http")).plan().shows("web:101")
		},
		"churn leaves a hold for each number": func(w *world) {
			a := w.workspace("a")
			for n := range 25 {
				a.deliver(app(fmt.Sprint("app-", n), "http")).deliver()
			}
			w.workspace("b", app("web", "http=100")).plan().ok()
			w.expect("holds", len(w.records("holds/")), 11)
			w.expect("details", len(w.records("detail/")), 1)
		},
		"an apply drops its own plans' holds, and keeps what it has freed": func(w *world) {
			a := w.workspace("a").deliver(app("web", "a", "b")).deliver(app("web", "a"))
			a.copy().set(app("web", "a", "other=109")).plan().ok()
			a.deliver(app("web", "a").label("changed"))
			holds := w.snapshot(poolName).Holds
			w.expect("holds", []int{len(holds), holds[0].Start}, "[1 101]")
		},
		"a freed number has one hold, until it is claimed again": func(w *world) {
			w.workspace("a").deliver(web).deliver()
			w.expect("holds", len(w.snapshot(poolName).Holds), 1)
			w.workspace("b").deliver(app("api", "http=100")).deliver(app("api", "http=100").label("changed"))
			w.expect("holds", len(w.snapshot(poolName).Holds), 0)
		},
		"old holds, notes and vacancies are dropped": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), app("web", "http"))
			a.set(app("api", "http"), app("new", "http"), app("web", "http")).plan(flags{replace: []string{"api", "web"}}).start().step(inOrder)
			w.wait(30 * day)
			w.workspace("b").deliver(app("db", "sql"))
			w.expect("records", len(w.records("holds/"))+len(w.records("notes/"))+len(w.records("vacancy/")), 0)
		},
		"a resource keeps the holds of 32 plans": func(w *world) {
			a := w.workspace("a")
			for n := range 40 {
				a.set(app("web", fmt.Sprint("port-", n))).plan().ok()
			}
			w.expect("holds", len(w.snapshot(poolName).Holds), 32)
		},
	}.run(t)
}

func TestReadOnlyPlans(t *testing.T) {
	onlyReading := flags{readOnly: true}
	rules{
		"they show numbers, warn once, and write nothing": func(w *world) {
			before := w.backup()
			saved := w.workspace("a", app("api", "http=105"), app("web", "http")).plan(onlyReading).shows("api:105", "web:100")
			w.expect("warnings", saved.summaries(), []string{"Ports are not held"})
			w.expect("the store", w.backup(), before)
			saved.apply().quiet()
		},
		"they keep nothing of the write that was refused": func(w *world) {
			run := w.workspace("a").run(onlyReading)
			_, _ = run.Plan(w.context(), web.proposal(nil, nil))
			snapshot, _ := run.Snapshot(w.context(), poolName)
			w.expect("holds", len(snapshot.Holds), 0)
		},
		"they check pins": func(w *world) {
			w.workspace("b").deliver(app("api", "http"))
			w.workspace("a", app("new", "http"), app("web", "http=100")).plan(onlyReading).fails("Port is taken")
		},
		"they say where picks competed, and the second try succeeds": func(w *world) {
			a := w.workspace("a", app("api", "http"), app("web", "http"))
			saved := a.plan(onlyReading).shows("api:100", "web:101")
			saved.warns("Two picks competed", "whose strategy is hash", `"http" gets 101 because app "api" took 100 first`)
			w.choose = backwards
			saved.apply().fails("Inconsistent final plan")
			w.expectClaims()
			w.choose = inOrder
			second := a.plan(onlyReading).shows("api:101", "web:100")
			second.quiet()
			second.apply().quiet()
		},
		"they do not advise hash to a pool that has it": func(w *world) {
			definition := pool(poolName, "100-103")
			definition.Definition.Strategy = "hash"
			w.platform.deliver(definition)
			saved := w.workspace("a", app("a", "x"), app("b", "x"), app("c", "x"), app("d", "x")).plan(onlyReading)
			saved.warns("Two picks competed")
			w.expect("advice to use hash", saved.says("hash"), false)
		},
		"they warn that a changed address is not prepared": func(w *world) {
			a := w.workspace("a").deliver(web)
			run := a.run(onlyReading)
			_, problems := run.Read(w.context(), a.states()[0])
			w.outcome(problems).quiet()
			_, problems = run.Plan(w.context(), web.proposal(nil, nil))
			w.outcome(problems).warns("Ports are not held")
		},
		"they replace and rename": func(w *world) {
			a := w.workspace("a").deliver(app("web", "http=105")).set(app("site", "http").at("web"))
			saved := a.plan(flags{readOnly: true, replace: []string{"web"}}).shows("site:105")
			saved.apply().quiet()
			w.expectClaims("site:105")
		},
		"a displaced pick gets advice that needs no write": func(w *world) {
			w.workspace("a", app("api", "http"), app("web", "http=100")).plan(onlyReading).fails("static")
		},
		"an apply that may not write fails": func(w *world) {
			a := w.workspace("a").deliver(app("old", "http")).set(app("web", "http"))
			applied := a.plan().apply(onlyReading)
			w.expect("errors", applied.summaries(), []string{"Cannot write to the ledger", "Cannot write to the ledger"})
			w.expectClaims("old:100")
		},
	}.run(t)
}
