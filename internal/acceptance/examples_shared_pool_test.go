package acceptance_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestSharedPoolGuide takes the guide's steps: with Terraform on PostgreSQL, and with OpenTofu on a file.
func TestSharedPoolGuide(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		subnet := testbed.NewSubnet(t)
		bind, hosts := subnet.Host(1), []string{subnet.Host(2), subnet.Host(3)}
		store := []string{"PORTPLAN_STORE=" + filepath.Join(t.TempDir(), "portplan.db")}
		if cli == testbed.Terraform {
			store = storeOfTheGuide(t)
		}
		platform := testbed.Example(t, cli, "workspaces/platform", append(store, "TF_VAR_bind="+bind, fmt.Sprintf("TF_VAR_hosts=[%q, %q]", hosts[0], hosts[1]))...)
		platform.Apply()
		sibling := func(name string) *testbed.Workspace {
			w := platform.With()
			w.Dir = filepath.Join(platform.Dir, "..", name)
			w.Must("init")
			return w
		}
		team := func(name string) (front, back map[string]int) {
			w := sibling(name)
			front = wiringApply[map[string]int](t, w, "service_ports")
			w.Output("host_ports", &back)
			return front, back
		}
		shopFront, shopBack := team("team-shop")
		voiceFront, voiceBack := team("team-voice")
		shop := trafficServe(t, hosts, shopBack["http"])
		trafficServe(t, hosts, voiceBack["sip"])
		trafficServe(t, hosts, voiceBack["rtp"]+9)

		preview := sibling("preview")
		for _, name := range []string{"pr-41", "pr-57"} {
			preview.Must("workspace", "new", name)
			preview.Apply()
		}
		platform.Expect(runCleanUp(t, platform, "14d"), "There is nothing to free")
		platform.Expect(runCleanUp(t, platform, nextSecond(), "pr-9", "pr-57"), `Freed 1 claim with 1 port in pool "edge"`, "preview/pr-57 matches --except")

		balancer := sibling("load-balancer")
		haproxy := wiringApply[string](t, balancer, "haproxy_config")
		if strings.Contains(haproxy, "pr-41") || !strings.Contains(haproxy, "pr-57") {
			t.Errorf("want only the preview that still runs:\n%s", haproxy)
		}
		testbed.StartHAProxy(t, haproxy)
		testbed.StartNginx(t, balancer.Must("output", "-raw", "nginx_config").Output)
		trafficExpect(t, "tcp", subnet.Host(10), testbed.Address(bind, shopFront["public"]), shop...)
		trafficExpectAffinity(t, subnet, []string{"udp"}, []string{testbed.Address(bind, voiceFront["sip"]), testbed.Address(bind, voiceFront["rtp"]+9)}, hosts)

		if cli == testbed.Terraform {
			reader := site{platform.With("PGUSER=portplan_reader"), t}
			reader.runs(0, "check --max-full 80")
			reader.runs(2, "release --workspace preview/* --yes", "write access was denied")
			testAlerts(t, reader.runs(0, "metrics").Output)
		}
	})
}

// storeOfTheGuide returns the writer's environment, in a database that has only the rights of store.sql.
func storeOfTheGuide(t *testing.T) []string {
	t.Helper()
	server := testbed.StartPostgres(t)
	ledger := server.NewLedger(t)
	server.Administer(t, ledger, examples(t, "workspaces/store.sql")[0],
		fmt.Sprintf("ALTER ROLE portplan_writer PASSWORD '%s'; ALTER ROLE portplan_reader PASSWORD '%[1]s'", testbed.PostgresPassword))
	return append(ledger, "PGUSER=portplan_writer")
}

func runCleanUp(t *testing.T, w *testbed.Workspace, age string, running ...string) testbed.Result {
	t.Helper()
	bin, portplan := t.TempDir(), w.PortplanCommand()
	if err := os.Symlink(portplan.Path, filepath.Join(bin, "portplan")); err != nil {
		t.Fatal(err)
	}
	script := exec.Command(filepath.Join(testbed.Root(), "examples", "workspaces", "clean-up.sh"), running...)
	script.Env = slices.Concat(portplan.Env, []string{"PATH=" + bin, "AGE=" + age})
	output, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("clean-up.sh: %v\n%s", err, output)
	}
	return testbed.Result{Output: string(output)}
}

// testAlerts has Prometheus evaluate alerts.yml on a healthy ledger's metrics, on those of a closed and full one, and on none.
func testAlerts(t *testing.T, healthy string) {
	t.Helper()
	troubled := regexp.MustCompile(`(?m)^(\w+_(closed|capacity_ports|claimed_ports|max_ports)\{.*\}) \d+$`).ReplaceAllString(healthy, "$1 1")
	var tests strings.Builder
	fmt.Fprintf(&tests, "rule_files: [%q]\ntests:\n", filepath.Join(testbed.Root(), "examples", "workspaces", "alerts.yml"))
	for metrics, alerts := range map[string][]string{
		healthy:  nil,
		troubled: {"PortPoolClosed", "PortRoleNearlyFull", "PortQuotaNearlyUsed"},
		"":       {"PortLedgerUnreadable"},
	} {
		var series, firing []string
		for _, sample := range regexp.MustCompile(`(?m)^(portplan_.*) (\d+)$`).FindAllStringSubmatch(metrics, -1) {
			series = append(series, fmt.Sprintf("{series: %q, values: '%s+0x20'}", sample[1], sample[2]))
		}
		for _, alert := range alerts {
			firing = append(firing, fmt.Sprintf(`{labels: '{alertname="%s"}', value: 1}`, alert))
		}
		fmt.Fprintf(&tests, `- interval: 1m
  input_series: [%s]
  promql_expr_test: [{expr: 'max by (alertname) (ALERTS{alertstate="firing"})', eval_time: 20m, exp_samples: [%s]}]
`, strings.Join(series, ", "), strings.Join(firing, ", "))
	}
	promtool := exec.Command(testbed.Program(t, "promtool"), "test", "rules", testbed.TempFile(t, []byte(tests.String())))
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}
