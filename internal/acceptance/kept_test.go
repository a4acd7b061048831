package acceptance_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func many(prefix string, count int, pool string) string {
	return serviceBlock(prefix, "http = {}", pool, fmt.Sprintf("count = %d", count), fmt.Sprintf(`name = "%s-${count.index}"`, prefix))
}

var kept = scenarios{
	"in an exactly full pool, however often it is planned": func(l lab) {
		s := l.site(poolBlock("100-129"), many("team", 30, ownPool))
		first := s.plan()
		s.expect(s.deliver(), first)
		if distinct := slices.Compact(slices.Sorted(maps.Values(first))); len(distinct) != 30 {
			l.Errorf("30 services have the ports %v", distinct)
		}
	},

	"while others apply, or else with advice to plan again": func(l lab) {
		l.platform("100-109", lowest)
		first, second := l.site(appBlock("web", "http = {}", sharedPool)), l.site(appBlock("api", "http = {}", sharedPool))
		first.expect(first.plan(), numbers{"web.http": 100})
		second.expect(second.apply(), numbers{"api.http": 101})
		first.Must("apply", "saved")

		first.set(appBlock("web", "http = {}, admin = {}", sharedPool))
		first.expect(first.plan(), numbers{"web.http": 100, "web.admin": 102})
		second.set(appBlock("api", "http = {}, grpc = { host_port = 102 }", sharedPool)).Apply()
		result := first.Run("apply", "saved")
		first.Expect(result, `"admin" gets 103, not 102`, "plan again")
		first.expect(first.applied(), numbers{"web.http": 100})
	},
}

var unique = scenarios{
	"across six workspaces that apply at once": func(l lab) {
		l.platform("100-129", lowest)
		var sites []site
		for n := range 6 {
			sites = append(sites, l.site(many(fmt.Sprint("team", n), 5, sharedPool)))
		}
		var group sync.WaitGroup
		results := make([]testbed.Result, len(sites))
		for i, s := range sites {
			group.Go(func() { results[i] = s.Run("apply", "-auto-approve") })
		}
		group.Wait()

		owners := map[int]string{}
		for i, s := range sites {
			if !results[i].OK {
				l.Fatal(results[i].Output)
			}
			for owner, port := range s.applied() {
				owners[port] = owner
			}
		}
		if len(owners) != 30 {
			l.Errorf("30 services have the ports %v", owners)
		}
	},

	"when two saved plans want one name or number": func(l lab) {
		l.platform("100-109")
		first := l.site(appBlock("web", "http = { host_port = 100 }", sharedPool), appBlock("db", "sql = { host_port = 101 }", sharedPool))
		second := l.site(appBlock("api", "http = { host_port = 100 }", sharedPool), appBlock("db", "sql = { host_port = 102 }", sharedPool))
		first.Must("plan", "-out=saved")
		second.Must("plan", "-out=saved")
		first.Must("apply", "saved")
		second.Refuses("apply saved", `port 100 belongs to app "web"`, `already has app "db"`, "plan again")
		l.expectClaimed(map[int]string{100: "web", 101: "db"})
	},
}

var harmless = scenarios{
	"an abandoned plan blocks nothing and shows nowhere": func(l lab) {
		l.platform("100-102", lowest)
		l.site(appBlock("web", "a = {}, b = {}, c = {}", sharedPool)).Must("plan")
		l.expectClaimed(map[int]string{})

		s := l.site(appBlock("web", "http = { host_port = 102 }", sharedPool), appBlock("api", "a = {}, b = {}", sharedPool, "depends_on = [portplan_app.web]"))
		s.expect(s.deliver(), numbers{"web.http": 102, "api.a": 100, "api.b": 101})
	},

	"a freed port is reused last": func(l lab) {
		pool := poolBlock("100-102", lowest)
		s := l.site(pool, appBlock("old", "a = {}, b = {}", ownPool))
		s.Apply()
		s.set(pool, appBlock("old", "b = {}", ownPool)).Apply()
		s.set(pool, appBlock("new", "a = {}", ownPool))
		s.expect(s.apply(), numbers{"new.a": 102})
		s.set(pool, appBlock("new", "a = {}, b = {}", ownPool))
		s.expect(s.apply(), numbers{"new.a": 102, "new.b": 100})
	},
}
