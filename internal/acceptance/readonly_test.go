package acceptance_test

import "strings"

const notHeld = "Ports are not held"

var forecast = scenarios{
	"a plan shows numbers, checks pins and replaces, and a writer applies it": func(l lab) {
		pool, db := poolBlock("100-199", `static = "150"`), appBlock("db", "sql = { host_port = 150 }", ownPool)
		s := l.site(pool, db)
		reader := l.readOnly(s)

		// The store has never been written, and has no table, file or key yet.
		reader.Refuses("apply -auto-approve", notHeld, "Error: Cannot write to the ledger", "write access was denied")
		s.Apply()

		reader.set(pool, db, appBlock("web", "http = { host_port = 150 }", ownPool)).Refuses("plan", `port 150 belongs to app "db"`)

		// The replacement comes first, since Terraform drops the warnings of its second plan.
		reader.set(pool, appBlock("db", "sql = {}", ownPool, `name = "store"`),
			appBlock("web", "http = {}, admin = {}", ownPool, "depends_on = [portplan_app.db]"),
			serviceBlock("front", "http = {}", ownPool, "depends_on = [portplan_app.web]"))
		result := reader.save("-replace=portplan_app.db")
		if strings.Count(result.Output, "Warning:") != 1 || !result.Says(notHeld) || result.Says("similar warning") {
			l.Errorf("want one warning, that %s:\n%s", notHeld, result.Output)
		}
		planned := s.saved()
		s.lacks(s.Must("apply", "saved"), "Warning")
		s.expect(s.applied(), planned)
		l.expectOwners("nodes", map[int]string{150: "store", planned["web.http"]: "web", planned["web.admin"]: "web", planned["front.http"]: "front"})
	},
}

var forecasts = scenarios{
	"a read-only plan that the pool has overtaken records nothing": func(l lab) {
		s := l.site(poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool))
		reader := l.readOnly(s)
		reader.save()
		s.Must("apply", "saved")

		s.set(poolBlock("100-109", lowest), appBlock("web", "http = {}, admin = {}", ownPool))
		s.Expect(reader.save(), `"admin" = 101`, "plan and apply again")
		l.site(appBlock("api", "http = {}", sharedPool)).Apply()
		s.Expect(s.Run("apply", "saved"), "inconsistent final plan")
		l.expectOwners("nodes", map[int]string{100: "web", 101: "api"})

		s.Expect(reader.save(), `"admin" = 102`)
		s.Must("apply", "saved")
		l.expectOwners("nodes", map[int]string{100: "web", 101: "api", 102: "web"})
	},

	"read-only picks that compete say so, and agree on the second try": func(l lab) {
		s := l.platform("100-111", lowest).set(poolBlock("100-111", lowest), many("team", 12, ownPool))
		reader := l.readOnly(s)
		s.Expect(reader.save(), "Two picks competed", "first. The apply may reach the two in the other order")
		planned := s.saved()

		// Terraform's order is random, so once in a long while the first try succeeds.
		first := s.Run("apply", "saved")
		for port, number := range s.applied() {
			if number != planned[port] {
				l.Errorf("%s was shown %d, and has %d", port, planned[port], number)
			}
		}
		if claims := l.snapshot("nodes").Allocations; len(claims) != len(s.applied()) {
			l.Errorf("the ledger has %d ports, and state has %v", len(claims), s.applied())
		}
		if first.OK {
			return
		}
		s.Expect(first, "inconsistent final plan")
		s.lacks(reader.save(), "Warning")
		planned = s.saved()
		s.Must("apply", "saved")
		s.expect(s.applied(), planned)
	},

	"a read-only plan cannot prepare to create first, and loses no port by it": func(l lab) {
		s, before := pinnedPair(l)
		l.readOnly(s).save("-replace=portplan_app.api")
		s.Refuses("apply saved", "plan again, with write access")
		s.expect(s.apply(), before)
		l.expectOwners("nodes", map[int]string{80: "web", 81: "api"})
	},
}
