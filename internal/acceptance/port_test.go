package acceptance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestPort(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		singlePorts.run(t, cli, testbed.StartStore(t, "sqlite"))
	})
}

// portBlock names a port after its address, unless an argument names it.
func portBlock(address string, arguments ...string) string {
	if !slices.ContainsFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, "name ") }) {
		arguments = append(arguments, fmt.Sprintf("name = %q", address))
	}
	return block(fmt.Sprintf(`resource "portplan_port" %q`, address), arguments)
}

// portsOutput shows the ports at some addresses to expectPorts.
func portsOutput(addresses ...string) string {
	entries := make([]string, len(addresses))
	for i, address := range addresses {
		entries[i] = fmt.Sprintf("%q = portplan_port.%s.port", strings.ReplaceAll(address, `"`, ""), address)
	}
	return `output "ports" { value = { ` + strings.Join(entries, ", ") + " } }"
}

// expectPorts checks that a plan knows the numbers of portsOutput, and applies it.
func (s site) expectPorts(want numbers, args ...string) {
	s.t.Helper()
	s.expect(wiringApply[numbers](s.t, s.Workspace, "ports", args...), want)
}

var singlePorts = scenarios{
	"a port keeps its number through every change": func(l lab) {
		// A new pick would take the lowest free number.
		pools := poolBlock("100-109", lowest) + block(`resource "portplan_pool" "edge"`, []string{`name = "edge"`, `ports = "100-109"`, lowest})
		unpinned := func(prefix, pool string) string {
			return pools + portBlock("a", pool, `name = "`+prefix+`a"`) + portBlock("b", pool, `name = "`+prefix+`b"`, createFirst) + portsOutput("a", "b")
		}
		want := numbers{"a": 105, "b": 106}
		s := l.site(pools, portsOutput("a", "b"), portBlock("a", ownPool, "port = 105"), portBlock("b", ownPool, "port = 106", createFirst))
		s.expectPorts(want)
		s.set(unpinned("", ownPool)).expectQuiet()

		replace := []string{"-replace=portplan_port.a", "-replace=portplan_port.b"}
		s.expectPorts(want, replace...)
		s.Must("taint", "portplan_port.a")
		s.Must("taint", "portplan_port.b")
		s.expectPorts(want)
		s.set(unpinned("renamed/", ownPool)).expectPorts(want)
		s.set(unpinned("replaced/", ownPool)).expectPorts(want, replace...)
		l.expectClaimed(map[int]string{105: "replaced/a", 106: "replaced/b"})

		s.set(unpinned("replaced/", "pool = portplan_pool.edge.name")).expectPorts(want)
		s.expectQuiet()
		l.expectClaimed(nil)
	},

	"a port is unknown only while what decides it is": func(l lab) {
		s := l.site(poolBlock("100-109", lowest, `roles = { admin = "108-109" }`), later("pin", "105"), later("role", `"admin"`), later("name", `"late"`),
			portBlock("pin", ownPool, "port = terraform_data.pin.output"),
			portBlock("role", ownPool, "role = terraform_data.role.output"),
			portBlock("name", ownPool, "name = terraform_data.name.output", "port = 103"),
			portBlock("known", ownPool, `role = ""`))
		s.Expect(s.save(), "+ port = 100", "+ port = 103", "+ port = (known after apply)")
		s.Must("apply", "saved")
		l.expectClaimed(map[int]string{100: "known", 103: "late", 105: "pin", 108: "role"})
	},

	"a port's errors name its own arguments": func(l lab) {
		l.platform("100-102", `roles = { admin = "102" }`, `unique_per = ["address", "protocol"]`)
		l.site(appBlock("dns", `dns = { host_port = 100, protocol = "udp" }`, sharedPool, `addresses = ["192.0.2.1"]`), portBlock("ssh", sharedPool, "port = 101")).Apply()
		s := l.site(
			portBlock("taken", sharedPool, "port = 100"),
			portBlock("outside", sharedPool, "port = 99"),
			portBlock("reserved", sharedPool, "port = 102"),
			portBlock("misspelt", sharedPool, `role = "admn"`),
			portBlock("crowded", sharedPool))
		result := s.Refuses("plan",
			`port = 100 port "taken" needs 100, but port 100 belongs to app "dns"`,
			`99 for port "outside": outside its ports`,
			`102 for port "reserved": in role "admin", so it needs role = "admin"`,
			`role = "admn" Role "admn" is not in pool "nodes"`,
			`There is no room in pool "nodes" for port "crowded"`)
		s.lacks(result, "ports.port", "roles does not", `"port"`)

		s.set(portBlock("zero", sharedPool, "port = 0"), portBlock("high", sharedPool, "port = 65536"), portBlock("poolless", `pool = ""`))
		s.Refuses("validate", "port is 0", "port is 65536", "set it to null", `"" is not a valid name`)
	},

	"a port counts in quotas, is seen by others, and is no service": func(l lab) {
		platform := l.platform("100-109", lowest, `protocols = ["tcp"]`, `required_labels = ["tier"]`, `teams = { all = { workspaces = ["*"], max_ports = 1 } }`)
		s := l.site(portBlock("ssh", sharedPool, `name = "vm/ssh"`, "port = 105")).named("shop")
		s.Apply()
		l.site(portBlock("more", sharedPool)).Refuses("plan", "max_ports")

		reader := l.site(`
			data "portplan_port" "ssh" {
			  pool = "nodes"
			  name = "vm/ssh"
			}
			data "portplan_pool" "nodes" { name = "nodes" }
			data "portplan_services" "all" { pool = "nodes" }
			output "seen" {
			  value = join(" ", [data.portplan_port.ssh.port, data.portplan_pool.nodes.allocations[0].kind, length(data.portplan_services.all.services)])
			}`)
		reader.Expect(reader.Must("plan"), `seen = "105 port 0"`)

		// A ledger that is rebuilt from the states has the same claim.
		l.ledger = l.store.NewLedger(l.T)
		s = s.with(l.ledger...)
		s.Write("platform.json", platform.PullState())
		s.Write("shop.json", s.PullState())
		s.MustPortplan("rebuild", "platform.json", "shop.json")
		s.MustPortplan("reopen", "nodes")
		s.Expect(s.MustPortplan("who", "105"), "port/vm/ssh", "shop")
		s.MustPortplan("check", "nodes")
		s.expectQuiet()
	},
}
