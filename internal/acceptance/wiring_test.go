package acceptance_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// wiringPools give the lowest free ports, so that tests can name them.
const wiringPools = `
resource "portplan_pool" "nodes" {
  name     = "nodes"
  ports    = "31000-31099"
  roles    = { web = "31090-31099" }
  strategy = "lowest"
}

resource "portplan_pool" "edge" {
  name     = "edge"
  ports    = "10000-10099"
  strategy = "lowest"
}
`

// wiringApply applies a saved plan, and returns an output that the plan knew in full.
func wiringApply[T any](t *testing.T, w *testbed.Workspace, output string, args ...string) (value T) {
	t.Helper()
	printed := w.Must(append([]string{"plan", "-out=saved.tfplan"}, args...)...)
	var plan struct {
		Planned struct {
			Outputs map[string]struct{ Value json.RawMessage }
		} `json:"planned_values"`
	}
	w.Decode(&plan, "show", "-json", "saved.tfplan")
	if err := json.Unmarshal(plan.Planned.Outputs[output].Value, &value); err != nil {
		t.Fatalf("the plan does not know %s: %v\n%s", output, err, printed.Output)
	}
	w.Apply("saved.tfplan")
	return value
}

// wiringExpect applies a configuration, whose planned output "result" must equal some JSON.
func wiringExpect(t *testing.T, w *testbed.Workspace, config, wantJSON string) {
	t.Helper()
	var want any
	if err := json.Unmarshal([]byte(wantJSON), &want); err != nil {
		t.Fatal(err)
	}
	if got := wiringApply[any](t, w.Configure(wiringPools+config), "result"); !reflect.DeepEqual(got, want) {
		t.Errorf("planned %v\n   want %v", got, want)
	}
}

func wiringRefuses(t *testing.T, w *testbed.Workspace, config string, phrases ...string) {
	t.Helper()
	w.Configure(wiringPools+config).Refuses("plan", phrases...)
}

func wiringOnEachCLI(t *testing.T, test func(t *testing.T, w *testbed.Workspace)) {
	t.Helper()
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) { test(t, testbed.NewWorkspace(t, cli)) })
}

func TestMarathonAppGetsAServicePortOnEveryNetwork(t *testing.T) {
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringExpect(t, w, `
resource "portplan_app" "web" {
  for_each = {
    host      = { host_port = 31001 }
    bridge    = { host_port = 31002, container_port = 80 }
    container = { host_port = 31003, container_port = 80 }
  }
  name      = each.key
  network   = each.key
  pool      = portplan_pool.nodes.name
  addresses = ["127.0.0.2"]
  ports     = merge({ http = each.value }, each.key == "container" ? { cni-only = { container_port = 81 } } : {})
}

resource "portplan_service" "web" {
  for_each = portplan_app.web
  name     = each.key
  pool     = portplan_pool.edge.name
  apps     = [each.value]
}

output "result" {
  value = {
    front = sort(flatten([for service in portplan_service.web : values(service.service_ports)]))
    back = {
      for network, service in portplan_service.web : network => {
        for name, listener in service.listeners : name => [for backend in listener.backends : "${one(backend.addresses)}:${backend.port}"]
      }
    }
  }
}`, `{
  "front": ["10000", "10001", "10002", "10003"],
  "back": {
    "host":      {"http": ["127.0.0.2:31001"]},
    "bridge":    {"http": ["127.0.0.2:31002"]},
    "container": {"http": ["127.0.0.2:80"], "cni-only": ["127.0.0.2:81"]}
  }
}`)
	})
}

func TestMesosOfferServesFixedPortsFirstAndRecordsRoles(t *testing.T) {
	const app = `
resource "portplan_app" "task" {
  name  = "task"
  pool  = portplan_pool.nodes.name
  roles = %s
  ports = { %s }
}

output "result" { value = { for name, m in portplan_app.task.mappings : name => [m.host_port, m.role] } }
`
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringRefuses(t, w, fmt.Sprintf(app, "null", `a = { host_port = 31005 }, b = { host_port = 31005 }`),
			"Both ports.a (31005) and ports.b (31005) need port 31005")
		wiringRefuses(t, w, fmt.Sprintf(app, "null", `a = { host_port = 80 }, b = { host_port = 31095 }, c = { host_port = 443 }`),
			"80 for ports.a: outside its ports", `31095 for ports.b: in role "web"`, "443 for ports.c: outside its ports")
		wiringExpect(t, w, fmt.Sprintf(app, `["web", "*"]`, `
    any      = {}
    block    = { size = 9 }
    fixed    = { host_port = 31090 }
    private  = { container_port = 31001, host_port = "none" }
    wildcard = { host_port = 0, container_port = 80 }
`), `{"any": [31000, "*"], "block": [31091, "web"], "fixed": [31090, "web"], "private": [null, null], "wildcard": [31001, "*"]}`)
	})
}

func TestKubernetesMultiPortServiceResolvesTargetsInEachApp(t *testing.T) {
	const config = `
resource "portplan_app" "pod" {
  for_each = { old = 8080, new = 9090 }
  name     = each.key
  network  = "container"
  ports    = { web = { container_port = each.value }, dns = { container_port = 53, protocol = "UDP,TCP" } }
}

resource "portplan_service" "site" {
  name             = "shop/site"
  pool             = portplan_pool.edge.name
  apps             = [portplan_app.pod["old"], portplan_app.pod["new"]]
  session_affinity = "client_ip"
  ports = {
    http    = { port = %s, target = "web" }
    dns-tcp = { port = 10053, target = "dns", protocol = "TCP" }
    dns-udp = { port = 10053, target = 53, protocol = "UDP" }
  }
}

output "result" {
  value = {
    affinity = portplan_service.site.session_affinity
    srv      = [for record in portplan_service.site.srv_records : "${record.name} ${record.port}"]
    targets  = { for name, l in portplan_service.site.listeners : name => [l.target_port, [for b in l.backends : "${b.app}:${b.port}"]] }
  }
}`
	const want = `{
  "affinity": "client_ip",
  "srv": ["_dns-tcp._tcp.site.shop 10053", "_dns-udp._udp.site.shop 10053", "_http._tcp.site.shop 10080"],
  "targets": {"http": [null, ["new:9090", "old:8080"]], "dns-tcp": [53, ["new:53", "old:53"]], "dns-udp": [53, ["new:53", "old:53"]]}
}`
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringExpect(t, w, fmt.Sprintf(config, "10080"), want)
		wiringExpect(t, w, fmt.Sprintf(config, "null"), want)
	})
}

func TestGoogleRangeNeverCoversANeighboursPort(t *testing.T) {
	const config = `
resource "portplan_service" "neighbour" {
  name  = "neighbour"
  pool  = portplan_pool.edge.name
  ports = { a = { port = 10000 }, b = { port = 10002 }, c = { port = 10015 } }
}

resource "portplan_service" "ftp" {
  depends_on = [portplan_service.neighbour]
  name       = "ftp"
  pool       = portplan_pool.edge.name
  contiguous = true
  ports      = { %s }
}

# OpenStack takes one port a listener.
resource "terraform_data" "listener" {
  for_each = portplan_service.ftp.listeners
  input    = [each.value.port, each.value.size]
}

output "result" {
  value = [portplan_service.neighbour.port_range, portplan_service.ftp.port_range, { for name, l in terraform_data.listener : name => l.input }]
}`
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringExpect(t, w, fmt.Sprintf(config, `control = {}, data = { size = 10 }, tls = {}`),
			`[null, "10003-10014", {"control": [10003, 1], "data": [10004, 10], "tls": [10014, 1]}]`)
		wiringExpect(t, w, fmt.Sprintf(config, `control = {}, tls = {}`),
			`[null, "10003-10014", {"control": [10003, 1], "tls": [10014, 1]}]`)
		wiringRefuses(t, w, fmt.Sprintf(config, `control = {}, data = { size = 11 }, tls = {}`),
			"Range cannot grow", `port 10015 belongs to service "neighbour"`, `port 10000 belongs to service "neighbour"`)
	})
}

func TestNomadConnectExposesACheckOfADynamicLoopbackPort(t *testing.T) {
	const config = `
resource "portplan_app" "api" {
  name = "api"
  pool = portplan_pool.nodes.name
  ports = {
    dynamic = { bind = "loopback", sidecar = %[1]t }
    fixed   = { bind = "loopback", sidecar = %[1]t, container_port = 8080 }
  }
  checks = { for name, port in %[2]s : name => { port = port, path = "/up", expose = %[3]t } }
}

resource "portplan_service" "api" {
  name  = "api"
  pool  = portplan_pool.edge.name
  apps  = [portplan_app.api]
  ports = { dynamic = {}, name = { target = "fixed" }, number = { target = 8080 } }
}

output "result" {
  value = {
    host_ports = portplan_app.api.host_ports
    probes     = { for name, probe in portplan_app.api.probes : name => [probe.port, probe.local_port] }
    backends   = { for name, l in portplan_service.api.listeners : name => [l.backends[0].port, l.backends[0].probe.port] }
  }
}`
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringRefuses(t, w, fmt.Sprintf(config, true, `{ live = "dynamic" }`, false),
			`Check "live" runs outside the app, but port "dynamic" is bound to loopback`, "set expose = true on the check")
		wiringRefuses(t, w, fmt.Sprintf(config, true, `{ number = 8080 }`, false),
			`Check "number" runs outside the app, but port "fixed" is bound to loopback`, "set expose = true on the check")
		wiringRefuses(t, w, fmt.Sprintf(config, false, "{}", false),
			`Port "dynamic" cannot reach its target: app "api" has port "dynamic", but it is bound to loopback`,
			`Port "number" cannot reach its target: app "api" has port "fixed"`, `set sidecar = true; or set bind = "all"`)
		wiringExpect(t, w, fmt.Sprintf(config, true, `{ live = "dynamic", name = "fixed", number = 8080 }`, true), `{
  "host_ports": {"dynamic": 31000, "dynamic-proxy": 31001, "fixed-proxy": 31002, "live-check": 31003, "name-check": 31004, "number-check": 31005},
  "probes":     {"live": [31003, 31000], "name": [31004, 8080], "number": [31005, 8080]},
  "backends":   {"dynamic": [31001, 31003], "name": [31002, 31004], "number": [31002, 31004]}
}`)
	})
}

func TestRancherRolloutThatDropsASelectedLabelFailsInThePlan(t *testing.T) {
	const labelled = `
resource "portplan_app" "web" {
  name   = "web"
  pool   = portplan_pool.nodes.name
  labels = { tier = "front", workload = "web" }
  ports  = { http = {} }
}

resource "portplan_app" "db" {
  name    = "db"
  network = "container"
  ports   = { sql = { container_port = 5432 } }
}

resource "portplan_service" "web" {
  name     = "web"
  pool     = portplan_pool.edge.name
  apps     = [portplan_app.db, portplan_app.web]
  selector = { tier = "front", workload = "web" }
}

output "result" { value = { for name, l in portplan_service.web.listeners : name => l.backends[*].app } }
`
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringExpect(t, w, labelled, `{"http": ["web"]}`)
		wiringRefuses(t, w, strings.Replace(labelled, `, workload = "web"`, "", 1),
			"Selector matches no app", `app "web", which lacks the label workload = "web"`, "allow_no_backends = true")
	})
}

func TestWiringKeepsItsPlannedPortsWhenLabelsAndAddressesArrive(t *testing.T) {
	wiringOnEachCLI(t, func(t *testing.T, w *testbed.Workspace) {
		wiringExpect(t, w, `
resource "terraform_data" "late" {
  for_each = { blue = "127.0.0.2", green = "127.0.0.3" }
  input    = { colour = each.key, address = each.value }
}

resource "portplan_app" "rtp" {
  for_each  = terraform_data.late
  name      = each.key
  network   = "container"
  labels    = { colour = each.value.output.colour }
  addresses = [each.value.output.address]
  ports     = { rtp = { container_port = 5004, protocol = "udp", size = 4 } }
}

resource "portplan_service" "rtp" {
  for_each = { pooled = portplan_pool.edge.name, poolless = null }
  name     = each.key
  pool     = each.value
  apps     = values(portplan_app.rtp)
  selector = { colour = "green" }
}

output "result" { value = { for name, s in portplan_service.rtp : name => [s.port_range, s.listeners.rtp.protocol] } }
output "addresses" { value = flatten(portplan_service.rtp["pooled"].listeners.rtp.backends[*].addresses) }
`, `{"pooled": ["10000-10003", "udp"], "poolless": ["5004-5007", "udp"]}`)
		var addresses []string
		if w.Output("addresses", &addresses); !slices.Equal(addresses, []string{"127.0.0.3"}) {
			t.Errorf("the backends are %v", addresses)
		}
	})
}
