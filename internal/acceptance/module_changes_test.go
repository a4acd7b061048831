package acceptance_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// changingServices has an address, an app, a port and a service that come and
// go. Each sorts before those that stay, so that a key made from a place in a
// list would move.
const changingServices = `
variable "with" {
  type    = list(string)
  default = []
}

variable "subnet" { default = "127.0.0." }

locals {
  with  = { for change in ["address", "app", "port", "service"] : change => contains(var.with, change) }
  hosts = { blue = [5], green = local.with.address ? [2, 3, 4] : [3, 4] }
}

resource "portplan_app" "web" {
  for_each  = { for name, hosts in local.hosts : name => hosts if name == "green" || local.with.app }
  name      = each.key
  network   = "container"
  addresses = [for host in each.value : "${var.subnet}${host}"]
  ports     = { for name, port in { chat = 7000, alt = 8079, http = 8080, admin = 9000 } : name => { container_port = port } }
  checks    = { ready = { port = "http", path = "/up" } }
}

resource "portplan_service" "all" {
  for_each = merge(
    { web = local.with.port ? ["alt", "http"] : ["http"], chat = ["chat"] },
    local.with.service ? { admin = ["admin"] } : {},
  )
  name             = each.key
  apps             = values(portplan_app.web)
  ports            = { for name in each.value : name => {} }
  session_affinity = each.key == "chat" ? "client_ip" : "none"
}
`

// unknownAddresses calls a module with a service whose addresses, and how many
// there are, are unknown in the first plan.
func unknownAddresses(module string) string {
	return `
resource "terraform_data" "hosts" { input = "127.0.0.2,127.0.0.3" }

resource "portplan_app" "late" {
  name      = "late"
  network   = "container"
  addresses = split(",", terraform_data.hosts.output)
  ports     = { dns = { container_port = 53, protocol = "tcp,udp" }, data = { container_port = 60, size = 2 } }
  checks    = { ready = { port = "dns", path = "/up" } }
}

resource "portplan_service" "late" {
  name = "late"
  apps = [portplan_app.late]
}
` + moduleCall("late", module, "{ web = portplan_service.late }")
}

func moduleCall(name, module, services string, arguments ...string) string {
	return block(fmt.Sprintf("module %q", name), append(arguments, fmt.Sprintf(`source = "./modules/%s"`, module), "services = "+services, moduleArguments[module]))
}

// namedAddresses calls a module with a service whose new addresses are unknown in the plan.
func namedAddresses(module string) string {
	return `
resource "terraform_data" "host" {
  for_each = { for host in local.hosts.green : "host${host}" => host }
  input    = "${var.subnet}${each.value}"
}

resource "portplan_app" "late" {
  name      = "late"
  network   = "container"
  addresses = [for host in terraform_data.host : host.output]
  ports     = { http = { container_port = 80 } }
}

resource "portplan_service" "late" {
  name = "late"
  apps = [portplan_app.late]
}
` + moduleCall("named", module, "{ late = portplan_service.late }", "address_names = { late = keys(terraform_data.host) }")
}

// addThenRemove makes all four changes in one run, because a cloud provider
// takes seconds to start for each.
const addThenRemove = `
run "create" {}

run "add" {
  variables { with = ["address", "app", "port", "service"] }
}

run "remove" {}
`

const awsMock = `
mock_provider "aws" {
  mock_resource "aws_lb_target_group" {
    defaults = { arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:targetgroup/test/0" }
  }
}
`

const azureMock = `
mock_provider "azurerm" {
  mock_resource "azurerm_lb_backend_address_pool" {
    defaults = { id = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/loadBalancers/test/backendAddressPools/test" }
  }
}
`

// instances returns the addresses of some instances of resources in module "balancer".
func instances(resourceTypes string, keys ...string) (addresses []string) {
	for resourceType := range strings.FieldsSeq(resourceTypes) {
		for _, key := range keys {
			addresses = append(addresses, fmt.Sprintf("module.balancer.%s.this[%q]", resourceType, key))
		}
	}
	return addresses
}

func TestCloudModulesTouchOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	const namedTarget = `module.named.aws_lb_target_group_attachment.this["80 late:host2 80"]`
	for module, want := range map[string]struct {
		mock, config   string
		added, updated []string
		// barrier must follow the deletion of each of ordered, and precede its creation.
		barrier string
		ordered []string
	}{
		"aws-nlb": {
			mock:   awsMock,
			config: namedAddresses("aws-nlb"),
			added: slices.Concat(
				instances("aws_lb_listener aws_lb_target_group", "8079", "9000"),
				instances("aws_lb_target_group_attachment",
					"7000 127.0.0.2 7000", "7000 127.0.0.5 7000", "8080 127.0.0.2 8080", "8080 127.0.0.5 8080",
					"8079 127.0.0.2 8079", "8079 127.0.0.3 8079", "8079 127.0.0.4 8079", "8079 127.0.0.5 8079",
					"9000 127.0.0.2 9000", "9000 127.0.0.3 9000", "9000 127.0.0.4 9000", "9000 127.0.0.5 9000"),
				[]string{namedTarget}),
			updated: []string{"module.named.terraform_data.targets"},
			barrier: "module.named.terraform_data.targets",
			ordered: []string{namedTarget},
		},
		"azure-lb": {
			mock:   azureMock,
			config: namedAddresses("azure-lb"),
			added: slices.Concat(
				instances("azurerm_lb_rule azurerm_lb_probe azurerm_lb_backend_address_pool", "tcp/8079", "tcp/9000"),
				instances("azurerm_lb_backend_address_pool_address",
					"tcp/7000 127.0.0.2", "tcp/7000 127.0.0.5", "tcp/8080 127.0.0.2", "tcp/8080 127.0.0.5",
					"tcp/8079 127.0.0.2", "tcp/8079 127.0.0.3", "tcp/8079 127.0.0.4", "tcp/8079 127.0.0.5",
					"tcp/9000 127.0.0.2", "tcp/9000 127.0.0.3", "tcp/9000 127.0.0.4", "tcp/9000 127.0.0.5"),
				[]string{`module.named.azurerm_lb_backend_address_pool_address.this["tcp/80 late:host2"]`}),
			updated: []string{"module.balancer.terraform_data.members", "module.named.terraform_data.members"},
			barrier: "module.balancer.terraform_data.members",
			ordered: slices.Concat(instances("azurerm_lb_rule", "tcp/9000"), instances("azurerm_lb_backend_address_pool_address", "tcp/8080 127.0.0.2")),
		},
		"google-forwarding-rule": {
			mock:    `mock_provider "google" {}`,
			config:  unknownAddresses("google-forwarding-rule"),
			added:   instances("google_compute_forwarding_rule google_compute_region_backend_service google_compute_region_health_check", "TCP 8079", "TCP 9000"),
			updated: []string{"module.balancer.terraform_data.ranges"},
			barrier: "module.balancer.terraform_data.ranges",
			ordered: instances("google_compute_forwarding_rule", "TCP 8079", "TCP 9000"),
		},
		"openstack-octavia": {
			mock:    `mock_provider "openstack" {}`,
			config:  unknownAddresses("openstack-octavia"),
			added:   instances("openstack_lb_listener_v2 openstack_lb_pool_v2 openstack_lb_members_v2 openstack_lb_monitor_v2", "TCP 8079", "TCP 9000"),
			updated: instances("openstack_lb_members_v2", "TCP 7000", "TCP 8080"),
		},
	} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			w := testbed.Example(t, testbed.Terraform, ".", cloudEnv(t, cloudModules[module])...)
			forbidRealProvider(w, cloudModules[module])
			w.Write("changes.tftest.hcl", want.mock+addThenRemove)
			w.Write("main.tf", testbed.Header+changingServices+want.config+moduleCall("balancer", module, "portplan_service.all"))
			w.Must("init")
			log := modulesRunTests(t, w.With("TF_LOG_CORE=debug"))
			applied := appliedChanges(log)

			for run, action := range map[string]string{"add": "Create", "remove": "Delete"} {
				changes := slices.Concat(prefixed(action, want.added), prefixed("Update", want.updated))
				if diff := cmp.Diff(slices.Sorted(slices.Values(changes)), slices.Sorted(slices.Values(applied[run]))); diff != "" {
					t.Errorf("run %s (-want +got):\n%s", run, diff)
				}
			}
			for _, address := range want.ordered {
				expectOrder(t, applied["remove"], "Delete "+address, "Update "+want.barrier)
				expectOrder(t, applied["add"], "Update "+want.barrier, "Create "+address)
				expectDependency(t, log, address, want.barrier)
			}
		})
	}
}

func prefixed(action string, addresses []string) (changes []string) {
	for _, address := range addresses {
		changes = append(changes, action+" "+address)
	}
	return changes
}

func expectOrder(t *testing.T, changes []string, first, second string) {
	t.Helper()
	if slices.Index(changes, first) > slices.Index(changes, second) {
		t.Errorf("%s came after %s", first, second)
	}
}

// expectDependency checks Terraform's graph, since an order can be right by chance.
func expectDependency(t *testing.T, log testbed.Result, address, dependency string) {
	t.Helper()
	edge := regexp.MustCompile(regexp.QuoteMeta(strconv.Quote(address)) + ` references: .*` + regexp.QuoteMeta(dependency))
	if !edge.MatchString(log.Output) {
		t.Errorf("%s does not depend on %s", address, dependency)
	}
}

var changeOrEndOfRun = regexp.MustCompile(`\[DEBUG\] (module\..*): applying the planned (\w+) change|run "(\w+)"\.\.\. pass`)

// appliedChanges returns what each run of `terraform test` did inside modules,
// in order. Only the debug log has the order.
func appliedChanges(result testbed.Result) map[string][]string {
	byRun := map[string][]string{}
	var changes []string
	for _, match := range changeOrEndOfRun.FindAllStringSubmatch(result.Output, -1) {
		address, action, run := match[1], match[2], match[3]
		if run == "" {
			changes = append(changes, action+" "+address)
			continue
		}
		byRun[run], changes = changes, nil
	}
	return byRun
}

func TestProxyModulesReloadWithoutLosingARequest(t *testing.T) {
	t.Parallel()
	for module, balancer := range trafficBalancers {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			subnet := testbed.NewSubnet(t)
			front := func(port int) string { return testbed.Address(subnet.Host(1), port) }
			for _, port := range []int{7000, 8079, 8080, 9000} {
				trafficServe(t, []string{subnet.Host(2), subnet.Host(3), subnet.Host(4), subnet.Host(5)}, port)
			}
			w := trafficWorkspace(t, testbed.Terraform, changingServices+fmt.Sprintf(`
module "balancer" {
  source   = "./modules/%s"
  services = portplan_service.all
  bind     = "${var.subnet}1"
}

output "config" { value = module.balancer.config }
`, module), "TF_VAR_subnet="+string(subnet))
			original := wiringApply[string](t, w, "config")
			running := balancer.start(t, original)
			stickyHosts := func() map[int]string {
				byClient := map[int]string{}
				for client := 10; client < 50; client++ {
					byClient[client] = trafficAnswers(t, 1, "tcp", subnet.Host(client), front(7000))[0]
				}
				return byClient
			}
			stuckTo := stickyHosts()
			keepAsking(t, subnet.Host(9), front(8080))

			for _, change := range []struct {
				name          string
				port          int
				with, without []int // The hosts that answer on the port.
			}{
				{"address", 8080, []int{2, 3, 4}, []int{3, 4}},
				{"app", 8080, []int{3, 4, 5}, []int{3, 4}},
				{"port", 8079, []int{3, 4}, nil},
				{"service", 9000, []int{3, 4}, nil},
			} {
				grown := wiringApply[string](t, w, "config", fmt.Sprintf("-var=with=[%q]", change.name))
				expectOnlyMoreLines(t, original, grown)
				running.Reload(t, grown)
				awaitHosts(t, subnet, change.port, change.with...)
				for client, host := range stickyHosts() {
					if host != stuckTo[client] && slices.Contains(slices.Collect(maps.Values(stuckTo)), host) {
						t.Errorf("a new %s moved client %d from %s to %s", change.name, client, stuckTo[client], host)
					}
				}

				if shrunk := wiringApply[string](t, w, "config"); shrunk != original {
					t.Fatalf("removing the %s changed more (-want +got):\n%s", change.name, cmp.Diff(original, shrunk))
				}
				running.Reload(t, original)
				awaitHosts(t, subnet, change.port, change.without...)
			}
		})
	}
}

// awaitHosts waits until a port of the subnet's first host leads to that port of just these hosts.
func awaitHosts(t *testing.T, subnet testbed.Subnet, port int, hosts ...int) {
	t.Helper()
	var want []string
	for _, host := range hosts {
		want = append(want, testbed.Address(subnet.Host(host), port))
	}
	trafficAwait(t, want, func() []string { return whoAnswers(subnet.Host(10), testbed.Address(subnet.Host(1), port)) })
}

// whoAnswers returns the backends behind a TCP port that may be closed.
func whoAnswers(client, address string) []string {
	answers := map[string]bool{}
	for range 2 * trafficRound {
		if answer, err := testbed.Ask("tcp", client, address); err == nil {
			answers[answer] = true
		}
	}
	return slices.Sorted(maps.Keys(answers))
}

// keepAsking sends one request after another until the test ends. Each must be answered.
func keepAsking(t *testing.T, client, address string) {
	t.Helper()
	var asking sync.WaitGroup
	t.Cleanup(asking.Wait)
	asking.Go(func() {
		for t.Context().Err() == nil {
			if _, err := testbed.Ask("tcp", client, address); err != nil {
				t.Errorf("a request was lost: %v", err)
				return
			}
			time.Sleep(2 * time.Millisecond) // Leaves the processor to other tests.
		}
	})
}

// expectOnlyMoreLines checks that a text has all the lines of an earlier one, in order.
func expectOnlyMoreLines(t *testing.T, before, after string) {
	t.Helper()
	rest := strings.Split(after, "\n")
	for line := range strings.SplitSeq(before, "\n") {
		i := slices.Index(rest, line)
		if i < 0 {
			t.Fatalf("the line %q changed (-before +after):\n%s", line, cmp.Diff(before, after))
		}
		rest = rest[i+1:]
	}
}
