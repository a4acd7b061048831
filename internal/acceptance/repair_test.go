package acceptance_test

const (
	rebuild = "PORTPLAN_REPAIR=rebuild"
	done    = "PORTPLAN_REPAIR=done"
	behind  = "Ledger is missing or behind"
)

// emptied returns the lab with a new, empty ledger in place of its own.
func (l lab) emptied() lab {
	l.ledger = l.store.NewLedger(l.T)
	return l
}

var recorded = scenarios{
	"a lost ledger fails closed": func(l lab) {
		pool, web := poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool)
		s := l.site(pool, web)
		before := s.apply()
		lost := s.with(l.emptied().ledger...)

		advice, unfit := "is the one that every workspace of the pool uses", "disposable CI runner"
		if l.store.Name == "sqlite" {
			advice, unfit = unfit, advice
		}
		result := lost.ExpectNoChanges()
		lost.Expect(result, behind, advice, "portplan rebuild -")
		lost.lacks(result, unfit)
		lost.set(pool, web, appBlock("api", "http = {}", ownPool)).Refuses("plan", "Error: "+behind)
		lost.set(pool, web).Refuses("plan -refresh=false -replace=portplan_pool.nodes", "Error: "+behind)
		lost.set(pool, appBlock("web", "http = {}", ownPool, `labels = { tier = "front" }`))
		lost.expect(lost.apply(), before)

		// That change was recorded nowhere, so the first ledger has missed nothing.
		s.set(pool, web, `data "portplan_apps" "all" { pool = "nodes" }`).expectQuiet()
		lost.Must("destroy", "-auto-approve", "-refresh=false")
	},

	"a rebuild moves a pool, and records a clash": func(l lab) {
		platform := l.platform("100-109", lowest)
		team := l.site(serviceBlock("web", "a = {}, b = {}, c = {}", sharedPool, "contiguous = true"))
		team.Apply()
		web := serviceBlock("web", "a = {}, c = {}", sharedPool, "contiguous = true")
		team.set(web, `data "portplan_pool" "nodes" { name = "nodes" }`, appBlock("db", "sql = {}", "pool = data.portplan_pool.nodes.name")).Apply()

		elsewhere := l.emptied()
		elsewhere.platform("100-109", lowest)
		rival := elsewhere.site(appBlock("api", "http = {}", sharedPool))
		rival.Apply()

		l = l.emptied()
		platform, team, rival = platform.with(l.ledger...), team.with(l.ledger...), rival.with(l.ledger...)
		team.with(rebuild).Must("plan", "-refresh-only")
		platform.with(rebuild).Must("plan", "-refresh-only")
		rival.Expect(rival.with(rebuild).Must("plan", "-refresh-only"), "Port has two owners", `service "web"`)
		rival.set(appBlock("api", "http = { host_port = 109 }", sharedPool)).Refuses("plan", "Error: Pool is closed", "a rebuild was started")

		platform.with(done).Must("plan", "-refresh-only")
		rival.Apply()
		l.expectClaimed(map[int]string{100: "web", 101: "web", 102: "web", 103: "db", 109: "api"})
	},
}

var mishaps = scenarios{
	"a rebuild restores an import that was not applied yet": func(l lab) {
		platform := l.platform("100-199")
		l.site(appBlock("web", "http = { host_port = 199 }", sharedPool)).Apply()
		s := l.site(appBlock("web", "http = {}", sharedPool))
		s.Must("import", "portplan_app.web", "nodes/web")

		l = l.emptied()
		platform, s = platform.with(l.ledger...), s.with(l.ledger...)
		s.with(rebuild).Must("plan", "-refresh-only")
		platform.with(rebuild).Must("plan", "-refresh-only")
		platform.with(done).Must("plan", "-refresh-only")
		s.expect(s.apply(), numbers{"web.http": 199})
		l.expectClaimed(map[int]string{199: "web"})
	},

	"a rebuild of a stale ledger keeps a replaced claim until it is released": func(l lab) {
		l.ledger = nil
		const reader = `data "portplan_apps" "all" { pool = "nodes" }
			output "port" { value = data.portplan_apps.all.apps.web.host_ports.http }`
		s := l.site(poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool))
		s.Apply()
		backup := string(s.read("portplan.db"))
		pinned := poolBlock("100-109", lowest) + appBlock("web", "http = { host_port = 109 }", ownPool)
		s.set(pinned).Apply("-replace=portplan_app.web")

		s.Write("portplan.db", backup)
		s.with(rebuild).Must("plan", "-refresh-only")
		s.with(done).Refuses("plan -refresh-only", "No rebuilt state has app/web")
		s.runs(0, "release nodes app/web --yes", "app/web 100", "Freed 1 claim")
		s.with(done).Must("plan", "-refresh-only")
		if result := s.set(pinned, reader).Must("plan"); !result.Says("port = 109") || result.Says("Warning") {
			l.Error(result.Output)
		}
	},
}
