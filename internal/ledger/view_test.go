package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func TestDataSources(t *testing.T) {
	rules{
		"they see what another run has applied meanwhile, and no plan": func(w *world) {
			run := w.operator()
			listed, problems := run.List(w.context(), poolName, ledger.App)
			w.outcome(problems).quiet()
			w.expect("an empty list is no nil", listed != nil && len(listed) == 0, true)
			w.workspace("a").deliver(app("api", "http").label("back"), web.label("front"))
			w.workspace("b", app("planned", "http").label("front")).plan().ok()
			listed, _ = run.List(w.context(), poolName, ledger.App)
			w.expect("listed", fmt.Sprint(len(listed), listed[1].Name), "2web")
		},
		"an open pool is shown whole, unless it is not defined": func(w *world) {
			w.workspace("a").deliver(web)
			shown, problems := w.operator().View(w.context(), poolName)
			w.outcome(problems).quiet()
			w.expect("the pool", []any{shown.Whole, shown.Claim.Name, len(shown.Allocations)}, "[true nodes 1]")
			w.platform.deliver()
			_, problems = w.operator().View(w.context(), poolName)
			w.outcome(problems).fails("Pool not found")
		},
		"a missing pool or name is an error": func(w *world) {
			w.workspace("a").deliver(web)
			_, problems := w.operator().List(w.context(), "absent", ledger.App)
			w.outcome(problems).fails("Pool not found")
			_, problems = w.operator().Find(w.context(), "absent", web.Owner)
			w.outcome(problems).fails("Pool not found")
			_, problems = w.operator().Find(w.context(), poolName, app("wbe").Owner)
			w.outcome(problems).fails("No such app")
		},
		"a closed pool gives no partial answer": func(w *world) {
			a := w.workspace("a").deliver(web)
			w.workspace("b").deliver(app("api", "http"))
			w.rebuild(a)
			_, problems := w.operator().List(w.context(), poolName, ledger.App)
			w.outcome(problems).fails("Pool is closed")
			found, problems := w.operator().Find(w.context(), poolName, web.Owner)
			w.outcome(problems).fails("Pool is closed")
			w.expect("answered", found != nil, false)

			repair := a.run(flags{repair: ledger.Rebuild})
			listed, problems := repair.List(w.context(), poolName, ledger.App)
			w.outcome(problems).warns("Pool is closed")
			view, _ := repair.View(w.context(), poolName)
			w.expect("answered", listed != nil || view.Whole || view.Claim != nil, false)
			_, problems = repair.Find(w.context(), poolName, web.Owner)
			w.outcome(problems).quiet()
			_, problems = repair.Find(w.context(), poolName, app("api").Owner)
			w.outcome(problems).fails("Pool is closed")
		},
		"a rebuild's run gets no list, even before it has closed the pool": func(w *world) {
			listed, problems := w.platform.run(flags{repair: ledger.Rebuild}).List(w.context(), poolName, ledger.App)
			w.outcome(problems).warns("list is null")
			w.expect("answered", listed != nil, false)
		},
		"a pool's definition is given in a repair once it is rebuilt, and always to a query": func(w *world) {
			w.rebuild(w.platform)
			view, _ := w.platform.run(flags{repair: ledger.Rebuild}).View(w.context(), poolName)
			w.expect("answered", view.Claim != nil && !view.Whole, true)
			pools, _ := w.operator().Definitions(w.context())
			w.expect("pools", len(pools), 1)
		},
		"a snapshot is in order, and can be narrowed to an address": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109", "address"))
			w.workspace("a").deliver(app("db", "a=105", "b=103", "c=104").on("h1"), app("api", "http=106").on("h1"), web.on("h2"))
			w.workspace("b", app("late", "a=109", "b=107").on("h1"), app("later", "http=108").on("h2")).plan().ok()
			describe := func(s *ledger.Snapshot) (words []any) {
				for _, claim := range s.Claims {
					words = append(words, claim.Name)
				}
				for _, allocation := range s.Allocations {
					words = append(words, allocation.Start)
				}
				for _, h := range s.Holds {
					words = append(words, h.Start)
				}
				return append(words, s.Claimed)
			}
			s := w.snapshot(poolName)
			w.expect("everywhere", describe(s.On("")), "[api db web nodes 100 103 104 105 106 107 108 109 100,103-106]")
			w.expect("on h2", describe(s.On("h2")), "[web nodes 100 108 100]")
		},
		"usage tells free from available": func(w *world) {
			staticWeb(w).deliver(app("web", "http=109"))
			w.workspace("b", app("api", "http")).plan().ok()
			usage := w.snapshot(poolName).Usage
			w.expect("usage", []any{usage.Claimed, usage.Free, usage.Available, usage.Held}, "[109 80,100-108 100-108 100]")
		},
	}.run(t)
}

// lastOwner returns the name of whoever last gave a number up, or "".
func (w *world) lastOwner(number int, address string) string {
	if event := ledger.LastFreeing(w.history(), w.snapshot(poolName).Pool.UniquePer(), number, address); event != nil {
		return event.Name
	}
	return ""
}

func TestHistory(t *testing.T) {
	rules{
		"each change says what, and from where": func(w *world) {
			a := w.workspace("a").deliver(app("web", "a", "b")).deliver(app("site", "b", "c=105").at("web"))
			a.plan(replaceWebCreateFirst).apply().ok()
			b := w.workspace("b").importAs(app("site", "b", "c"))
			b.plan().apply().ok()
			b.deliver()
			w.rebuild(w.platform)
			w.reopen(false).ok()

			w.workspace("c").deliver(web)
			w.release(ledger.Selection{Workspaces: []string{"c"}})

			var got []string
			for _, e := range w.history() {
				got = append(got, fmt.Sprintf("%s %s %s +%d =%d -%d %s%s", e.Workspace, e.Action, e.Name, len(e.Added), len(e.Kept), len(e.Freed), e.FormerName, e.FormerWorkspace))
			}
			w.expect("events", got, []string{
				"platform claimed nodes +0 =0 -0 ",
				"a claimed web +2 =0 -0 ",
				"a changed site +1 =1 -1 web",
				"a replaced site +0 =2 -0 ",
				"b taken over site +0 =2 -0 a",
				"b freed site +0 =0 -2 ",
				"operator closed nodes +0 =0 -0 ",
				"operator reopened nodes +0 =0 -0 ",
				"c claimed web +1 =0 -0 ",
				"operator released web +0 =0 -1 c",
			})
		},
		"a replacement is not its own predecessor": func(w *world) {
			w.workspace("b").deliver(app("api", "http")).deliver()
			a := w.workspace("a").deliver(app("web", "http=100"))
			a.set(site).plan(replaceWeb).apply().ok()
			a.plan(replaceWebCreateFirst).apply().ok()
			w.expect("before", w.lastOwner(100, ""), "api")
			a.deliver()
			w.expect("before", w.lastOwner(100, ""), "site")
			w.expect("before", w.lastOwner(101, ""), "")
			latest := w.history()[len(w.history())-1:]
			w.expect("found in a history that was cut short", ledger.LastFreeing(latest, w.snapshot(poolName).Pool.UniquePer(), 100, "").Name, "site")
		},
		"a pool's event gives its ports, and a restored claim's its workspace": func(w *world) {
			w.expect("the note", w.history()[0].Note, "ports 100-109")
			a := w.workspace("a")
			w.goBack(func() { a.deliver(app("web", "b=103", "a=107", "c=101")) })
			w.rebuild(a)
			restored := w.history()[len(w.history())-1]
			w.expect("the event", []any{restored.Action, restored.FormerWorkspace}, "[restored a]")
			w.expect("its ports", []string{restored.Added[0].Name, restored.Added[1].Name, restored.Added[2].Name}, "[c b a]")
		},
		"an owner that leaves an address had its port there": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109", "address"))
			a := w.workspace("a").deliver(web.on("h1", "h2")).deliver(site.on("h2", "h3"))
			w.expect("before", []string{w.lastOwner(100, "h1"), w.lastOwner(100, "h2"), w.lastOwner(100, "")}, []string{"web", "", ""})
			w.expect("before, of a number that it never had", w.lastOwner(101, "h1"), "")
			a.deliver(app("site", "http=105").at("web").on("h4"))
			w.expect("before", []string{w.lastOwner(100, "h3"), w.lastOwner(100, "h4")}, []string{"site", ""})
		},
		"a port keeps its time through other changes": func(w *world) {
			start := w.now()
			a := w.workspace("a").deliver(web)
			w.wait(day)
			a.deliver(app("web", "http", "more"))
			w.wait(day)
			a.set(app("site", "http", "more").at("web")).plan(replaceWeb).apply().ok()
			var ages []time.Duration
			for _, allocation := range w.snapshot(poolName).Allocations {
				ages = append(ages, allocation.Since.Sub(start).Round(time.Hour))
			}
			w.expect("ages", ages, []time.Duration{0, day})
		},
	}.run(t)
}
