package acceptance_test

const (
	rebuild = "PORTPLAN_REPAIR=rebuild"
	done    = "PORTPLAN_REPAIR=done"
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

		lost.Expect(lost.ExpectNoChanges(), "Ledger is missing or behind", "disposable CI runner", "postgres://", rebuild+" terraform plan -refresh-only")
		lost.set(pool, web, appBlock("api", "http = {}", ownPool)).Refuses("plan", "gives no new numbers")
		lost.set(pool, web).Refuses("plan -refresh=false -replace=portplan_pool.nodes", "Ledger is missing or behind")
		lost.set(pool, appBlock("web", "http = {}", ownPool, `labels = { tier = "front" }`))
		lost.expect(lost.apply(), before)

		// The first ledger has now missed a revision.
		s.set(pool, web, `data "portplan_apps" "all" { pool = "nodes" }`).Refuses("plan", "has only an earlier revision")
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
		rival.Expect(rival.with(rebuild).Must("plan", "-refresh-only"), "Port has two owners", `service "web"`)
		platform.with(rebuild).Must("plan", "-refresh-only")
		rival.set(appBlock("api", "http = { host_port = 109 }", sharedPool)).Refuses("plan", "Pool is being rebuilt", done)

		platform.with(done).Must("plan", "-refresh-only")
		rival.Apply()
		l.expectClaimed(map[int]string{100: "web", 101: "web", 102: "web", 103: "db", 109: "api"})
	},
}
