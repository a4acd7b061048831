package acceptance_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestRulesAddedToAPoolInUse follows rules from the pool's arguments to everything that reports on them.
func TestRulesAddedToAPoolInUse(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.Terraform)
	const roles = `roles = { payments = "100-103" }`
	const spare = `resource "portplan_pool" "spare" {
	  name  = "spare"
	  ports = "200-209"
	}`
	platform := l.site(poolBlock("100-119", lowest, roles), spare)
	platform.Apply()
	l.site(serviceBlock("pay", `api = { size = 2 }`, sharedPool, `name = "payments/api"`, `roles = ["payments"]`, `labels = { balancer = "a" }`)).named("infra/payments").Apply()
	l.site(serviceBlock("dns", `dns = { protocol = "udp", size = 2 }`, sharedPool, `name = "payments/dns"`, `roles = ["payments"]`)).named("preview-1").Apply()

	platform.set(poolBlock("100-119", lowest, roles, `protocols = ["TCP", null]`, `required_labels = ["balancer"]`, `teams = {
	  payments = { workspaces = ["infra/payments*", null], roles = ["payments"], names = ["payments/*"], max_ports = terraform_data.quota.output }
	  others   = { workspaces = ["*"], max_ports_per_workspace = 1 }
	  gone     = null
	}`), spare, later("quota", "4"), `
	data "portplan_pool" "nodes" {
	  name       = "nodes"
	  depends_on = [portplan_pool.nodes]
	}
	output "teams" { value = { for name, team in data.portplan_pool.nodes.teams : name => jsonencode([team.used, team.max_ports, team.used_by_workspace]) } }`)
	platform.Apply()
	platform.expectQuiet()
	var teams map[string]string
	platform.Output("teams", &teams)
	if diff := cmp.Diff(map[string]string{"payments": `[2,4,{"infra/payments":2}]`, "others": `[2,null,{"preview-1":2}]`}, teams); diff != "" {
		t.Errorf("the data source's teams (-want +got):\n%s", diff)
	}

	ann := l.operator()
	ann.runs(0, "check", `Outside the rules of pool "nodes"`, `Pool "nodes" has no faults`, `Pool "spare" has no faults`,
		`service/payments/dns, of workspace preview-1: The pool allows only tcp, not udp on ports 102-103.`)
	ann.runs(1, "check nodes --max-full 50%", "1 fault", `Over 50% full: role "payments" has 4 of its 4 ports claimed`)
	ann.runs(2, "check --max-full 0.8", "whole percentage")
	ann.runs(2, "check --against sockets", "needs the POOL")

	type fault struct{ Kind string }
	type violation struct{ Rule, Team string }
	type checked struct {
		Pool       string
		Faults     []fault
		Violations []violation
	}
	var all []checked
	ann.reads(&all, 1, "check --max-full 19")
	want := []checked{{
		Pool:   "nodes",
		Faults: []fault{{"pool_full"}, {"role_full"}, {"team_full"}},
		Violations: []violation{
			{"names", "others"}, {"roles", "others"}, {"protocols", "others"}, {"required_labels", "others"}, {"max_ports_per_workspace", "others"},
		},
	}, {Pool: "spare", Faults: []fault{}, Violations: []violation{}}}
	if diff := cmp.Diff(want, all); diff != "" {
		t.Errorf("check (-want +got):\n%s", diff)
	}

	metrics := ann.runs(0, "metrics",
		`portplan_pool_closed{pool="nodes"} 0 portplan_pool_closed{pool="spare"} 0`, `portplan_pool_rule_violations{pool="nodes"} 5`,
		`portplan_pool_capacity_ports{pool="nodes"} 20`, `portplan_pool_claimed_ports{pool="nodes"} 4`,
		`portplan_role_available_ports{pool="nodes",role="*"} 16`, `portplan_role_available_ports{pool="nodes",role="payments"} 0`,
		`portplan_team_claimed_ports{pool="nodes",team="others"} 2`, `portplan_team_max_ports{pool="nodes",team="payments"} 4`)
	t.Run("promtool", func(t *testing.T) {
		promtool := exec.Command(testbed.Program(t, "promtool"), "check", "metrics")
		promtool.Stdin = strings.NewReader(metrics.Output)
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool: %v\n%s\nin:\n%s", err, output, metrics.Output)
		}
	})
}

func TestWrongRulesFailThePoolsPlan(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		sqliteLab(t, cli).site(poolBlock("100-119", `roles = { payments = "100-103" }`, `protocols = ["http"]`, `teams = {
		  a = { workspaces = ["*"], roles = ["payment"] }
		  b = { workspaces = ["*"], max_ports = -1 }
		}`)).Refuses("plan", `"http" is not a transport protocol`, `Did you mean "payments"?`, `Teams "a" and "b" both list`, "teams.b.max_ports is -1")
	})
}

func TestCheckOfAllPoolsFindsALostBackendAndAClosedPool(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.Terraform)
	platform := l.site(poolBlock("100-109"), `resource "portplan_pool" "edge" {
	  name  = "edge"
	  ports = "200-209"
	}`)
	platform.Apply()
	team := l.site(appBlock("web", "http = {}", sharedPool, `addresses = ["127.0.0.5"]`))
	team.Apply()
	l.site(`data "portplan_apps" "all" { pool = "nodes" }`,
		serviceBlock("public", "http = {}", `pool = "edge"`, "apps = values(data.portplan_apps.all.apps)")).Apply()
	ann := l.operator()
	ann.runs(0, "check")
	team.set().Apply()
	ann.runs(1, "check", `Pool "edge" has 1 fault. - Lost backend`, `Pool "nodes" has no faults`)

	ann = ann.with("PORTPLAN_STORE=rebuilt.db")
	ann.Write("state.json", platform.PullState())
	ann.runs(0, "rebuild state.json")
	ann.runs(1, "check", `Pool "edge" is CLOSED`, `Pool "nodes" is CLOSED`)
	ann.runs(0, "metrics", `portplan_pool_closed{pool="edge"} 1`)
}
