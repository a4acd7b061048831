package acceptance_test

// awkwardPool leaves a replacement no way to find its ports by searching: 80
// is static, 100 is excluded, and 101 is in a role.
var awkwardPool = poolBlock("80,100-109", `static = "80"`, `exclude = "100"`, `roles = { gpu = "101" }`)

// awkwardSite applies an app that has such ports and pins none of them.
func awkwardSite(l lab) (site, numbers) {
	l.Helper()
	s := l.site(poolBlock("80,100-109", `static = "80"`),
		appBlock("web", "a = { host_port = 80 }, b = { host_port = 100 }, c = { host_port = 101 }", ownPool))
	before := s.apply()
	s.expect(s.set(awkwardPool, awkwardApp("web")).apply(), before)
	return s, before
}

func awkwardApp(address string, arguments ...string) string {
	return appBlock(address, "a = {}, b = {}, c = {}", append(arguments, ownPool)...)
}

var stable = scenarios{
	"through other ports, a rename, a move and a new strategy": func(l lab) {
		s := l.site(poolBlock("100-199"), appBlock("web", "http = {}, old = {}", ownPool), appBlock("gone", "http = {}", ownPool))
		http := s.apply()["web.http"]
		s.set(poolBlock("100-299", lowest), appBlock("site", "admin = {}, http = {}", ownPool, `name = "shop/site"`),
			movedBlock("portplan_app.web", "portplan_app.site"))
		if after := s.deliver(); after["site.http"] != http {
			l.Errorf("port %d became %v", http, after)
		}
	},

	"through replacement and taint": func(l lab) {
		s, before := awkwardSite(l)
		s.expect(s.deliver("-replace=portplan_app.web"), before)
		s.set(awkwardPool, awkwardApp("web", createFirst)).Must("taint", "portplan_app.web")
		s.expect(s.deliver(), before)
		s.ExpectNoChanges()
	},
}

var replacements = scenarios{
	"taint, without a refresh and with one": func(l lab) {
		s, before := awkwardSite(l)
		s.Must("taint", "portplan_app.web")
		s.expect(s.deliver("-refresh=false"), before)
		s.Must("taint", "portplan_app.web")
		s.expect(s.deliver(), before)
	},

	"a port that is renamed and changed warns, with the pin that keeps its number": func(l lab) {
		pool := poolBlock("100-109", lowest)
		s := l.site(pool, appBlock("web", "http = { container_port = 80 }", ownPool))
		s.Apply()
		s.set(pool, appBlock("web", "www = { container_port = 8080 }", ownPool))
		s.Expect(s.Must("plan"), "Renamed port may change its number", `host_port = 100 for the former "http"`)
		s.lacks(s.set(pool, appBlock("web", "www = { container_port = 8080, host_port = 100 }", ownPool)).Apply(), "Warning")
		s.expect(s.applied(), numbers{"web.www": 100})
	},

	"replacement with a rename and no refresh": func(l lab) {
		s, before := awkwardSite(l)
		s.set(awkwardPool, awkwardApp("web", `name = "second"`))
		s.expect(s.deliver("-replace=portplan_app.web", "-refresh=false"), before)
		s.set(awkwardPool, awkwardApp("web", `name = "third"`, createFirst))
		s.expect(s.deliver("-replace=portplan_app.web", "-refresh=false"), before)
		l.expectClaimed(map[int]string{80: "third", 100: "third", 101: "third"})
	},

	"replacement of the pool, in a full pool, and spread from a dependent": func(l lab) {
		s := l.site(poolBlock("100-101"), appBlock("web", "a = {}, b = {}", ownPool))
		before := s.apply()
		s.expect(s.deliver("-replace=portplan_pool.nodes", "-replace=portplan_app.web"), before)
		s.set(poolBlock("100-101"), appBlock("web", "a = {}, b = {}", ownPool),
			block(`resource "terraform_data" "balancer"`, []string{"input = portplan_app.web.host_ports", createFirst}))
		s.expect(s.deliver("-replace=portplan_pool.nodes", "-replace=portplan_app.web"), before)
		s.ExpectNoChanges()
	},

	"a targeted plan respects what it does not read": func(l lab) {
		pool, web := poolBlock("100-101", lowest), appBlock("web", "http = {}", ownPool)
		s := l.site(pool, web)
		s.Apply()
		s.set(pool, web, appBlock("api", "http = {}", ownPool))
		s.expect(s.apply("-target=portplan_app.api", "-refresh=false"), numbers{"web.http": 100, "api.http": 101})
		s.set(pool, web, appBlock("twin", "http = {}", ownPool, `name = "web"`)).Refuses("plan -target=portplan_app.twin", "Name is taken")
	},

	"a destroyed pool keeps its claims, whose ports may be renamed": func(l lab) {
		platform := l.platform("100")
		team := l.site(appBlock("web", "http = { host_port = 100 }", sharedPool))
		team.Apply()
		platform.Expect(platform.Apply("-destroy"), "Destroyed pool still has claims", `app "web"`)
		team.set(appBlock("web", "public = { host_port = 100 }", sharedPool))
		team.expect(team.apply(), numbers{"web.public": 100})
		platform.Apply()
		l.expectClaimed(map[int]string{100: "web"})
	},

	"a fixed number displaces a pick in the same plan": func(l lab) {
		s := l.site(poolBlock("100-101", lowest), appBlock("web", "http = {}", ownPool),
			appBlock("api", "http = { host_port = 100 }", ownPool, "depends_on = [portplan_app.web]"))
		s.Refuses("plan", `already picked for app "web"`, "plan again")
		s.expect(s.deliver(), numbers{"web.http": 101, "api.http": 100})
	},

	"it displaces a following port together with its leader": func(l lab) {
		s := l.site(poolBlock("100-103", lowest), appBlock("web", `a = {}, b = { follows = "a", offset = 1 }`, ownPool),
			appBlock("api", "http = { host_port = 101 }", ownPool, "depends_on = [portplan_app.web]"))
		s.Refuses("plan", `already picked for app "web"`, "plan again")
		s.expect(s.deliver(), numbers{"web.a": 102, "web.b": 103, "api.http": 101})
	},

	"or reports a full pool": func(l lab) {
		l.site(poolBlock("100"), appBlock("web", "http = {}", ownPool), appBlock("api", "http = { host_port = 100 }", ownPool, "depends_on = [portplan_app.web]")).
			Refuses("plan", "Pool is full")
	},
}
