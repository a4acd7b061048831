package acceptance_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const overQuota = "Quota exceeded"

// servicesOf makes some services with one port each, named after a prefix.
func servicesOf(prefix string, count int) string {
	return serviceBlock("many", "http = {}", sharedPool, fmt.Sprint("count = ", count), `name = "`+prefix+`-${count.index}"`)
}

// Each plan fits the quota, and the three together do not. Only the commit can tell.
func TestConcurrentAppliesCannotPassAQuotaTogether(t *testing.T) {
	t.Parallel()
	testbed.EachStore(t, func(t *testing.T, store *testbed.Store) {
		l := lab{T: t, cli: testbed.Terraform, store: store, ledger: store.NewLedger(t)}
		l.platform("100-199", `teams = { pay = { workspaces = ["pay-*"], max_ports = 4 } }`)
		var sites []site
		for _, name := range []string{"pay-a", "pay-b", "pay-c"} {
			s := l.siteNamed(name, servicesOf(name, 2))
			s.save()
			sites = append(sites, s)
		}
		results := make([]testbed.Result, len(sites))
		var applies sync.WaitGroup
		for i, s := range sites {
			applies.Go(func() { results[i] = s.Run("apply", "saved") })
		}
		applies.Wait()

		inStates := 0
		for i, s := range sites {
			if s.has(stateFile) {
				inStates += len(s.applied())
			}
			if !results[i].OK {
				s.Expect(results[i], overQuota)
				s.lacks(results[i], "bug in the provider")
			}
		}
		var status struct{ Teams []struct{ Used int } }
		l.operator().reads(&status, 0, "status nodes")
		if inStates != 4 || status.Teams[0].Used != 4 {
			t.Errorf("the states have %d ports and the ledger %d, want the quota of 4", inStates, status.Teams[0].Used)
		}
		l.readOnly(sites[0].set(servicesOf("pay-a", 3))).Refuses("plan", overQuota)
	})
}

func TestTeams(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		teams.run(t, cli, testbed.StartStore(t, "sqlite"))
	})
}

var teams = scenarios{
	"a quota counts the whole plan, and lets a full team replace and rename": func(l lab) {
		quota := func(most int) string {
			return poolBlock("100-119", fmt.Sprintf(`teams = {
			  pay    = { workspaces = ["pay*"], max_ports = %d }
			  others = { workspaces = ["*"], max_ports_per_workspace = 1 }
			}`, most))
		}
		platform := l.site(quota(2))
		platform.Apply()
		l.siteNamed("preview", servicesOf("preview", 2)).Refuses("plan", `may have 1 port in this pool, and workspace "preview" would have 2 or more`)
		pay := l.siteNamed("pay", servicesOf("pay", 3))
		pay.Refuses("plan", `Team "pay" may have 2 ports in this pool, and workspace "pay" would bring it to 3 or more`)

		web, api := serviceBlock("web", "http = {}", sharedPool), serviceBlock("api", "http = {}", sharedPool, createFirst)
		ports := pay.set(web, api).apply()
		pay.expect(pay.apply("-replace=portplan_service.web", "-replace=portplan_service.api"), ports)

		// It may do so even above a quota that was lowered.
		platform.set(quota(1)).Apply()
		renamed := serviceBlock("web", "http = {}", sharedPool, `name = "site"`)
		pay.expect(pay.set(renamed, api).apply("-replace=portplan_service.api"), ports)
		pay.set(serviceBlock("web", "http = {}, admin = {}", sharedPool, `name = "site"`), api).Refuses("plan", overQuota)
	},

	"the workspace that breaks a rule is the one whose plan fails": func(l lab) {
		const labelled = `labels = { balancer = "haproxy" }`
		l.platform("100-119", `roles = { pay = "100-103" }`, `protocols = ["tcp"]`, `required_labels = ["balancer"]`,
			`teams = { pay = { workspaces = ["infra/pay*"], roles = ["pay"], names = ["pay/*"] } }`)
		reserved := []string{
			serviceBlock("named", "http = {}", sharedPool, labelled, `name = "pay/api"`),
			serviceBlock("role", "http = {}", sharedPool, labelled, `roles = ["pay"]`),
			serviceBlock("pin", "http = { port = 103 }", sharedPool, labelled, `roles = ["pay"]`),
		}
		l.siteNamed("shop", append(reserved,
			serviceBlock("dns", `dns = { protocol = "udp" }`, sharedPool, labelled),
			appBlock("bare", "http = {}", sharedPool),
		)...).Refuses("plan",
			`The name "pay/api" matches "pay/*", so it is only for team "pay", and workspace "shop" is in no team`,
			"Role is reserved with portplan_service.role,", `Role "pay", with port 103, is only for team "pay"`,
			"The pool allows only tcp, not udp", `The pool requires the label "balancer", which this app lacks`)
		l.siteNamed("infra/pay-eu", reserved[0], serviceBlock("both", "http = {}, pinned = { port = 103 }", sharedPool, labelled, `roles = ["pay"]`)).Apply()
	},

	"a full role names who has it, and a taken port the rule that would share it": func(l lab) {
		l.platform("100-109", lowest, `roles = { admin = "100-102" }`)
		const admin = `roles = ["admin"]`
		l.siteNamed("light", appBlock("web", "http = {}", sharedPool, admin, `addresses = ["10.0.0.1"]`)).Apply()
		l.siteNamed("heavy", appBlock("db", "a = {}, b = {}", sharedPool, admin)).Apply()
		l.site(
			appBlock("more", "http = {}", sharedPool, admin),
			appBlock("pinned", "http = { host_port = 100 }", sharedPool, admin, `addresses = ["10.0.0.2"]`),
		).Refuses("plan", "Pool is full", `Role "admin" is full`, `"heavy" (2) and "light" (1)`, "portplan release",
			"Port is taken", `With unique_per = ["address"] on the pool, both could have it`)
	},
}
