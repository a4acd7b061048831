package acceptance_test

import (
	"os"
	"path/filepath"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// on returns the company with another ledger.
func (c company) on(l lab) company {
	return company{l, c.platform.with(l.ledger...), c.shop.with(l.ledger...), c.newcomer.with(l.ledger...)}
}

var losses = scenarios{
	"a lost pool stays closed when it is tainted, destroyed or made anew": func(l lab) {
		original := newCompany(l)
		original.shop.Apply()
		state := string(original.platform.read(stateFile))

		c := original.on(l.emptied())
		c.platform.Must("taint", "portplan_pool.nodes")
		c.platform.Run("apply", "-auto-approve", "-refresh=false")
		c.expectClosedBy("platform")

		c = original.on(l.emptied())
		c.platform.Write(stateFile, state)
		c.platform.Apply("-destroy", "-refresh=false")
		c.platform.Expect(c.platform.Apply(), "Pool is closed")
		c.expectNewcomerRefused(`closed by "platform"`)

		// A pool made from no state is no evidence, until a state that is older runs.
		c = original.on(l.emptied())
		c.platform.Must("state", "rm", "portplan_pool.nodes")
		c.platform.Apply()
		c.shop.Expect(c.shop.ExpectNoChanges(), behind)
		c.expectClosedBy("shop")
		c.rebuildInPlace()
	},

	"one state on two machines, each with its own file, gives no port twice under -target": func(l lab) {
		l.ledger = nil
		pool, web, api := poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool), appBlock("api", "http = {}", ownPool)
		first := l.site(pool).named("shop")
		first.Apply()
		older := string(first.read("portplan.db"))
		first.set(pool, web).Apply()
		first.Apply() // The pool's stamp is from its last refresh, which came before web existed.

		second := l.site(pool, web, api).named("shop")
		second.Write(stateFile, string(first.read(stateFile)))
		second.Refuses("plan -target=portplan_app.api", behind, "A ledger file stays on the machine that wrote it")

		second.Write("portplan.db", older)
		second.Refuses("plan -target=portplan_app.api", behind)
	},

	"a witness that has lost nothing of its own closes the pool": func(l lab) {
		c := newCompany(l)
		backup := l.store.BackUp(l, l.ledger)
		c.shop.Apply()
		c.platform.Apply()
		backup.Restore(l)

		// The ledger counts up to where it was before any witness comes.
		c.newcomer.Apply()
		c.platform.Expect(c.platform.ExpectNoChanges(), "has seen changes that the ledger lacks")
		c.expectClosedBy("platform")
	},

	"a claim that was applied to the wrong store closes the right one": func(l lab) {
		wrong := l.emptied()
		wrong.platform("100-109")
		l.platform("100-109")
		web := appBlock("web", "http = { host_port = 100 }", sharedPool)
		s := l.site(web).named("shop")
		s.Apply()
		s.set(web, appBlock("api", "http = { host_port = 105 }", sharedPool)).save()
		s.with(wrong.ledger...).Must("apply", "saved")
		s.Expect(s.ExpectNoChanges(), behind)
		l.expectClosedBy("shop")
	},

	"a rebuild names the claims that a restore has brought back": func(l lab) {
		s, _ := pinnedPair(l)
		backup := l.store.BackUp(l, l.ledger)
		s.set(pairPool, pair("-2", "")).Apply(replacePair...)
		backup.Restore(l)
		s.with(rebuild).Must("plan", "-refresh-only")
		s.with(done).Refuses("plan -refresh-only", "No rebuilt state has app/api and app/web", "portplan release nodes KIND/NAME")
		s.runs(0, "release nodes app/api app/web --yes")
		s.with(done).Must("plan", "-refresh-only")
		s.expectQuiet()
		l.expectOwners("nodes", map[int]string{80: "web-2", 81: "api-2"})
	},

	"PORTPLAN_REPAIR=rebuild, left set, takes no listener away": func(l lab) {
		c := newCompany(l)
		c.shop.Apply()
		c.newcomer.Apply()
		state := string(c.newcomer.read(stateFile))

		c = c.on(l.emptied())
		c.platform.with(rebuild).Apply()
		c.newcomer.with(rebuild).Refuses("apply -auto-approve", "PORTPLAN_REPAIR=rebuild is set", "unset it")
		if after := string(c.newcomer.read(stateFile)); after != state {
			l.Errorf("the state is now:\n%s", after)
		}

		balancer := site{testbed.Example(l, l.cli, "modules/haproxy", c.ledger...), l.T}
		balancer.Dir = filepath.Join(balancer.Dir, "..", "balancer")
		balancer.set(`data "portplan_services" "all" { pool = "nodes" }
			module "haproxy" {
			  source   = "../haproxy"
			  services = data.portplan_services.all.services
			  bind     = "127.0.0.1"
			}`)
		balancer.with(rebuild).Refuses("plan", "list is null during a rebuild", "var.services")
	},

	"a stored pool that cannot be parsed is an error": func(l lab) {
		s := l.platform("100-109", lowest)
		l.rewriteRecords(`"strategy":"lowest"`, func([]string) string { return `"strategy":"from-a-later-release"` })
		s.set(poolBlock("100-109", lowest), appBlock("web", "http = { host_port = 7 }", sharedPool)).
			Refuses("plan -target=portplan_app.web", "cannot be read", "from-a-later-release", "upgrade the provider")
	},
}

var falseAlarms = scenarios{
	"a run with the wrong store closes nothing, and harms no state": func(l lab) {
		older, younger := l.emptied(), l.emptied()
		older.platform("100-109")
		web := func(tier string) string {
			return poolBlock("100-109", lowest) + appBlock("web", "http = {}", ownPool, `labels = { tier = "`+tier+`" }`)
		}
		s := l.site(web("a"))
		s.Apply()
		younger.platform("100-109")

		s.with(younger.ledger...).set(web("a"), appBlock("api", "http = {}", ownPool)).Refuses("plan", "probably the wrong store", "this workspace gets no new numbers")
		s.with(older.ledger...).set(web("b")).Apply()
		younger.expectOwners("nodes", map[int]string{})
		older.expectOwners("nodes", map[int]string{})

		s.set(web("c")).with("PORTPLAN_STORE=").Apply()
		s.set(web("c"), appBlock("api", "http = {}", ownPool))
		result := s.Apply()
		s.Expect(result, `"tier" = "a" -> "c"`)
		s.lacks(result, "Warning")
		l.expectOwners("nodes", map[int]string{100: "web", 101: "api"})
	},

	"a pool that moves to another workspace, and then store, stays open": func(l lab) {
		c := newCompany(l)
		c.shop.Apply()
		if err := os.Remove(filepath.Join(c.platform.Dir, stateFile)); err != nil {
			l.Fatal(err)
		}
		c.platform = c.platform.named("network").set(poolBlock("100-109", lowest), importBlock("portplan_pool.nodes", "nodes"))
		c.platform.Expect(c.platform.Apply(), `takes pool "nodes" from workspace "platform"`)
		c.shop.expectQuiet()

		// Neither state is written in the move, so both still have the old ledger's stamp.
		c = c.on(l.emptied())
		c.rebuildInPlace()
		c.shop.expectQuiet()
		c.platform.expectQuiet()
	},
}
