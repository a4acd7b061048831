package acceptance_test

import (
	"fmt"
	"strings"
)

func namedPool(address, name, ports string, arguments ...string) string {
	return block(fmt.Sprintf(`resource "portplan_pool" %q`, address), append(arguments, fmt.Sprintf("name = %q", name), fmt.Sprintf("ports = %q", ports), lowest))
}

var poolChanges = scenarios{
	"a change of pool is an update that keeps what numbers it can": func(l lab) {
		const otherPool = "pool = portplan_pool.other.name"
		pools := poolBlock("100-109", lowest) + namedPool("other", "other", "104-106")
		s := l.site(pools, appBlock("web", "a = { host_port = 100 }, b = { host_port = 106 }", ownPool),
			appBlock("in", "http = { host_port = 108 }"), appBlock("out", "http = { host_port = 109 }", ownPool))
		s.Apply()

		s.set(pools, appBlock("web", "a = {}, b = {}", otherPool), appBlock("in", "http = {}", ownPool), appBlock("out", "http = { host_port = 109 }"))
		s.Expect(s.save(), "0 to add, 3 to change, 0 to destroy")
		s.Must("apply", "saved")
		s.expect(s.applied(), numbers{"web.a": 104, "web.b": 106, "in.http": 108, "out.http": 109})
		l.expectOwners("nodes", map[int]string{108: "in"})
		l.expectOwners("other", map[int]string{104: "web", 106: "web"})
		s.expectQuiet()
	},

	"a change of pool is refused with -replace, which works afterwards": func(l lab) {
		apps := func(pool, web, api string) string {
			return poolBlock("100-109", lowest) + namedPool("other", "other", "100-109") +
				appBlock("web", web, "pool = portplan_pool."+pool+".name") + appBlock("api", api, "pool = portplan_pool."+pool+".name", createFirst)
		}
		s := l.site(apps("nodes", "http = { host_port = 105 }", "http = { host_port = 106 }"))
		before := s.apply()
		s.set(apps("other", "http = {}", "http = {}"))
		s.Refuses("plan "+strings.Join(replacePair, " "), wouldLosePorts, "with portplan_app.web", "with portplan_app.api", "without -replace")
		s.expect(s.deliver(), before)
		s.expect(s.deliver(replacePair...), before)
		l.expectOwners("nodes", map[int]string{})
		l.expectOwners("other", map[int]string{105: "web", 106: "api"})
	},

	"a new app's pick gives way to a number that is brought from another pool": func(l lab) {
		const otherPool = "pool = portplan_pool.other.name"
		pools := poolBlock("100-109", lowest) + namedPool("other", "other", "100-109")
		s := l.site(pools, appBlock("web", "http = {}", ownPool))
		s.Apply()
		s.set(pools, appBlock("api", "http = {}", otherPool), appBlock("web", "http = {}", otherPool, "depends_on = [portplan_app.api]"))
		s.Refuses("plan", `already picked for app "api"`, "plan again")
		s.expect(s.deliver(), numbers{"web.http": 100, "api.http": 101})
	},

	"two pools that have one number are merged one at a time": func(l lab) {
		apps := func(web, api string) string {
			return poolBlock("100-109", lowest) + namedPool("east", "east", "100-109") + namedPool("west", "west", "100-109") +
				appBlock("web", "http = {}", "pool = portplan_pool."+web+".name") + appBlock("api", "http = {}", "pool = portplan_pool."+api+".name")
		}
		s := l.site(apps("east", "west"))
		s.Apply()
		s.set(apps("nodes", "nodes")).Refuses("plan", "brings port 100", "apply first")
		s.set(apps("nodes", "west")).Apply()
		s.expect(s.set(apps("nodes", "nodes")).deliver(), numbers{"web.http": 100, "api.http": 101})
	},

	"a new app leaves the numbers of a pool that is being renamed": func(l lab) {
		s := l.site(namedPool("nodes", "nodes", "100-109"), appBlock("web", "http = {}", ownPool))
		s.Apply()
		s.set(namedPool("nodes", "hosts", "100-109"), appBlock("api", "http = {}", ownPool), appBlock("web", "http = {}", ownPool, "depends_on = [portplan_app.api]"))
		s.expect(s.deliver(), numbers{"web.http": 100, "api.http": 101})
	},

	"a pool that another workspace uses is renamed in steps that share no port": func(l lab) {
		const renamed, frozen = `pool = "hosts"`, `static = "100-109"`
		platform := l.platform("100-109", lowest)
		shop := l.site(serviceBlock("web", "http = {}", sharedPool)).named("shop")
		shop.Apply()
		platform.set(namedPool("nodes", "hosts", "100-109")).
			Refuses("plan", `cannot be renamed while it has service "web" of workspace "shop"`, "make the whole range static in both")

		// A name that is only unknown is no rename.
		platform.set(later("name", `"nodes"`), block(`resource "portplan_pool" "nodes"`, []string{"name = terraform_data.name.output", `ports = "100-109"`, lowest})).Apply()

		platform.set(namedPool("nodes", "nodes", "100-109", frozen), namedPool("hosts", "hosts", "100-109", frozen)).Apply()
		newcomer := l.site(serviceBlock("api", "http = {}", renamed))
		newcomer.Refuses("plan", "Pool is full")
		shop.lacks(shop.set(serviceBlock("web", "http = {}", renamed)).Apply(), "Warning")
		platform.lacks(platform.set(namedPool("hosts", "hosts", "100-109")).Apply(), "Warning")
		newcomer.Apply()
		l.expectOwners("nodes", map[int]string{})
		l.expectOwners("hosts", map[int]string{100: "web", 101: "api"})
	},

	"a pool is not renamed under an app that would stay behind": func(l lab) {
		web, renamed := appBlock("web", "http = {}", sharedPool), namedPool("nodes", "hosts", "100-109")
		s := l.site(namedPool("nodes", "nodes", "100-109"), appBlock("web", "http = {}", ownPool)).named("shop")
		s.Apply()
		s.set(renamed, web).Refuses("plan", `leaves app "web" under the old name`)

		split := l.site(web).named("split")
		s.moveState("portplan_app.web", split)
		split.Must("plan")
		s.set(renamed).Refuses("plan", `cannot be renamed while it has app "web" of workspace "split"`)
	},

	"a renamed pool takes its apps along": func(l lab) {
		s := l.site(namedPool("nodes", "nodes", "100-109"), appBlock("web", "http = { host_port = 105 }", ownPool))
		before := s.apply()
		s.set(namedPool("nodes", "hosts", "100-109"), appBlock("web", "http = {}", ownPool))
		s.Expect(l.readOnly(s).save(), "0 to add, 2 to change, 0 to destroy")
		s.lacks(s.Must("apply", "saved"), "Warning")
		s.expect(s.applied(), before)
		l.expectOwners("nodes", map[int]string{})
		l.expectOwners("hosts", map[int]string{105: "web"})

		s.set(namedPool("nodes", "nodes", "100-109"), appBlock("web", "http = {}", ownPool))
		s.Refuses("plan -replace=portplan_pool.nodes", wouldLosePorts)
		s.expect(s.apply(), before)
		l.expectOwners("nodes", map[int]string{105: "web"})
		l.expectOwners("hosts", map[int]string{})
	},
}
