package acceptance_test

import "strings"

func importBlock(address, id string) string {
	return block("import", []string{"to = " + address, `id = "` + id + `"`})
}

var crashes = scenarios{
	"resume, or one import block, takes back what an apply did not save": func(l lab) {
		l.platform("100-109")
		services := serviceBlock("all", "http = {}", sharedPool, `for_each = toset(["a", "b", "c"])`, "name = each.key")
		s := l.site(services)
		before := s.apply()
		s.loseState()
		s.Refuses("plan", nameIsTaken, resume)
		s.expect(s.with(resume).apply(), before)

		s.loseState()
		s.set(services, `data "portplan_services" "recorded" { pool = "nodes" }`,
			block("import", []string{"for_each = data.portplan_services.recorded.services", "to = portplan_service.all[each.key]", "id = each.value.id"}))
		s.expect(s.deliver(), before)
	},

	"an import takes over at the next apply and not before": func(l lab) {
		l.platform("100")
		web := appBlock("web", "http = {}", sharedPool)
		from, to := l.site(web).named("old"), l.site(web).named("new")
		from.Apply()
		to.Must("import", "portplan_app.web", "nodes/web")
		from.expectQuiet()
		to.Expect(to.Apply(), `This plan takes app "web" of pool "nodes" from workspace "old"`)
		to.expect(to.applied(), numbers{"web.http": 100})

		from.set(appBlock("web", "", sharedPool)).Refuses("plan", "Claim was taken over", `in workspace "new"`)
		from.Expect(from.set(web).Apply("-destroy"), "Claim was taken over", `in workspace "new"`)
		l.expectClaimed(map[int]string{100: "web"})
	},
}

var imports = scenarios{
	"generated configuration applies and plans clean": func(l lab) {
		l.site(poolBlock("80,100-109", `static = "80"`, `roles = { gpu = "109" }`),
			appBlock("web", "http = { container_port = 8080, sidecar = true }, rtp = { size = 2, protocol = \"UDP\" }", ownPool,
				`name = "shop/web"`, `addresses = ["127.0.0.5"]`, `labels = { note = "$${not} %%{a} \"template\"" }`, `checks = { ready = { port = "http", path = "/", expose = true } }`),
			serviceBlock("front", `public = { port = 80, target = "http" }`, ownPool, "apps = [portplan_app.web]"),
		).Apply()
		before := l.claimed()

		s := l.site(importBlock("portplan_pool.nodes", "nodes"), importBlock("portplan_app.web", "nodes/shop/web"), importBlock("portplan_service.front", "nodes/front"))
		s.Must("plan", "-generate-config-out=generated.tf")
		s.Apply()
		s.ExpectNoChanges()
		l.expectClaimed(before)
	},

	"a wrong ID says what is right": func(l lab) {
		l.site(poolBlock("100"), appBlock("web", "http = {}", ownPool)).Apply()
		l.site(appBlock("a", "", sharedPool), importBlock("portplan_app.a", "web"), appBlock("b", "", sharedPool), importBlock("portplan_app.b", "nodes/wbe")).
			Refuses("plan", `Write the ID as "pool/name"`, `has no applied app "wbe"`)
	},

	"an import may replace its old address in one apply": func(l lab) {
		s, _ := awkwardSite(l)
		s.set(awkwardPool, awkwardApp("site", `name = "web"`), importBlock("portplan_app.site", "nodes/web"))
		s.expect(s.deliver(), numbers{"site.a": 80, "site.b": 100, "site.c": 101})
		l.expectClaimed(map[int]string{80: "web", 100: "web", 101: "web"})
	},

	"old state follows the ledger": func(l lab) {
		l.platform("100-109", lowest)
		s := l.site(appBlock("web", "a = {}", sharedPool), appBlock("gone", "a = { host_port = 109 }", sharedPool))
		s.Apply()
		old := string(s.read(stateFile))
		after := s.set(appBlock("web", "a = {}, b = {}", sharedPool, `name = "site"`)).apply()

		s.Write(stateFile, old)
		s.expect(s.apply("-refresh-only"), after)
		if !strings.Contains(string(s.read(stateFile)), `"nodes/site"`) {
			l.Error("state has missed the rename")
		}
	},
}
