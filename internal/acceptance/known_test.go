package acceptance_test

import (
	"strconv"
	"strings"
)

var known = scenarios{
	"in a pool that the same plan creates or widens": func(l lab) {
		web := appBlock("web", "http = {}, admin = {}", ownPool)
		s := l.site(poolBlock("100-101", lowest), web)
		s.expect(s.deliver(), numbers{"web.admin": 100, "web.http": 101})

		s.set(poolBlock("100-102", lowest), web, serviceBlock("api", "http = {}", ownPool))
		s.expect(s.deliver(), numbers{"web.admin": 100, "web.http": 101, "api.http": 102})
		s.ExpectNoChanges()
	},
}

var unknowns = scenarios{
	"unknown addresses and labels hide no port": func(l lab) {
		s := l.site(poolBlock("100-109", lowest), later("hosts", `["127.0.0.5"]`), later("tier", `"front"`),
			appBlock("web", "http = {}", ownPool, "addresses = terraform_data.hosts.output", "labels = { tier = terraform_data.tier.output }"),
			block(`resource "portplan_service" "front"`, []string{`name = "front"`, ownPool, "apps = [portplan_app.web]", `selector = { tier = "front" }`}),
			`resource "terraform_data" "listener" {
			   for_each = toset([for port in portplan_service.front.service_ports : tostring(port)])
			 }`)
		s.expect(s.deliver(), numbers{"web.http": 100, "front.http": 101})
	},

	"owned ports stay known when what decides new ones is not": func(l lab) {
		s := l.site(poolBlock("100", lowest), appBlock("web", "http = {}", ownPool))
		s.Apply()
		s.set(later("ports", `"100-109"`), later("number", "105"), later("name", `"renamed"`),
			block(`resource "portplan_pool" "nodes"`, []string{`name = "nodes"`, lowest, "ports = terraform_data.ports.output"}),
			appBlock("web", "http = {}, admin = {}, debug = { container_port = 6060, host_port = terraform_data.number.output }", ownPool, "name = terraform_data.name.output"))
		s.expect(s.plan(), numbers{"web.http": 100, "web.admin": 0, "web.debug": 0})
		s.Must("apply", "saved")
		s.expect(s.applied(), numbers{"web.http": 100, "web.admin": 101, "web.debug": 105})
	},

	"an unknown value that changes nothing applies": func(l lab) {
		s := l.site(poolBlock("100"), appBlock("web", "http = {}", ownPool, `labels = { tier = "front" }`))
		s.Apply()
		s.set(poolBlock("100"), later("tier", `"front"`), appBlock("web", "http = {}", ownPool, "labels = { tier = terraform_data.tier.output }"))
		s.expect(s.deliver(), numbers{"web.http": 100})
	},

	"an unknown store never falls back to the default": func(l lab) {
		l.ledger = nil
		s := l.site(later("store", `"chosen.db"`), `provider "portplan" { store = terraform_data.store.output }`,
			poolBlock("100-109", lowest), appBlock("web", "http = {}, admin = { host_port = 105 }", ownPool))
		s.expect(s.plan(), numbers{"web.http": 0, "web.admin": 105})
		s.Must("apply", "saved")
		s.expect(s.applied(), numbers{"web.http": 100, "web.admin": 105})
		if !s.has("chosen.db") || s.has("portplan.db") {
			l.Error("the ledger is not in the chosen file alone")
		}
	},

	"an unknown pool that turns out the same keeps the ports": func(l lab) {
		l.platform("100-199")
		s := l.site(appBlock("web", "http = {}", sharedPool, createFirst), appBlock("api", "http = {}", sharedPool))
		before := s.apply()
		s.set(later("pool", `"nodes"`),
			appBlock("web", "http = {}", "pool = terraform_data.pool.output", createFirst), appBlock("api", "http = {}", "pool = terraform_data.pool.output"))
		s.expect(s.plan(), numbers{"web.http": 0, "api.http": 0})
		s.Must("apply", "saved")
		s.expect(s.applied(), before)
	},

	"a replacement with an unknown name or pool is refused, and keeps its ports as an update": func(l lab) {
		s, before := pinnedPair(l)
		s.set(pairPool, pair("", ""), later("name", `"web"`)).Apply()
		apps := func(lifecycle string) string {
			return pairPool + later("name", `"web-2"`) + later("pool", `"nodes"`) +
				appBlock("web", "http = {}", sharedPool, "name = terraform_data.name.output", lifecycle) +
				appBlock("api", "http = {}", "pool = terraform_data.pool.output", createFirst)
		}
		s.set(apps("lifecycle { replace_triggered_by = [terraform_data.name] }"))
		s.Refuses("plan -replace=portplan_app.api", wouldLosePorts, "with portplan_app.web", "with portplan_app.api", "without -replace or replace_triggered_by")
		s.expect(s.set(apps("")).apply(), before)
		s.expect(s.deliver(replacePair...), before)
		l.expectOwners("nodes", map[int]string{80: "web-2", 81: "api"})
	},

	"so is one whose store is unknown": func(l lab) {
		s, before := pinnedPair(l)
		s.set(later("store", strconv.Quote(strings.TrimPrefix(l.ledger[0], "PORTPLAN_STORE="))),
			`provider "portplan" { store = terraform_data.store.output }`, pairPool, pair("-2", ""))
		s.Refuses("plan -replace=portplan_app.web", wouldLosePorts)
		s.expect(s.apply(), before)
		l.expectOwners("nodes", map[int]string{80: "web-2", 81: "api-2"})
	},

	"a port picked at apply takes an abandoned plan's number, not this plan's": func(l lab) {
		l.platform("100-101", lowest)
		web := appBlock("web", "http = {}", sharedPool)
		s := l.site(web, appBlock("abandoned", "http = {}", sharedPool, "depends_on = [portplan_app.web]"))
		s.Must("plan")
		s.set(later("name", `"late"`), appBlock("late", "http = {}", sharedPool, "name = terraform_data.name.output"),
			appBlock("web", "http = {}", sharedPool, "depends_on = [portplan_app.late]"))
		s.expect(s.apply(), numbers{"web.http": 100, "late.http": 101})
	},
}
