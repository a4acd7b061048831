package acceptance_test

import (
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// expectDiff saves a plan, and compares all that portplan diff prints of it, but for its layout.
func (s site) expectDiff(want string, args ...string) {
	s.t.Helper()
	s.save(args...)
	got := s.PipeToPortplan(s.Must("show", "-json", "saved").Output, "diff")
	if !got.OK || strings.Join(strings.Fields(got.Output), " ") != strings.Join(strings.Fields(want), " ") {
		s.t.Errorf("diff prints\n%s\nwant%s", got.Output, want)
	}
}

func TestDiffShowsOnlyTheNumbersThatChange(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		pools := poolBlock("31000-31999") + block(`resource "portplan_pool" "edge"`, []string{`name = "edge"`, `ports = "31000-31999"`})
		table := func(fixed string) string {
			return block(`resource "portplan_table" "t"`, []string{`ports = "9000-9999"`, "fixed = { " + fixed + " }"})
		}
		s := newLab(t, cli).site(pools, table("a = 9001, b = 9002"),
			appBlock("renamed", "http = { container_port = 80 }", ownPool),
			appBlock("repooled", "http = {}", ownPool),
			appBlock("replaced", "http = {}", ownPool),
			appBlock("readdressed", "http = {}", ownPool),
			appBlock("web", "http = { host_port = 31001 }, old = { host_port = 31002 }, rtp = { host_port = 31010, size = 2 }", ownPool),
			serviceBlock("front", "http = { port = 31003 }", ownPool))
		s.Apply()

		s.set(pools, table("a = 9003, c = 9004"), later("port", "31005"),
			appBlock("renamed", "web = { container_port = 80 }", ownPool, `name = "other"`),
			appBlock("repooled", "http = {}", "pool = portplan_pool.edge.name"),
			appBlock("replaced", "http = {}", ownPool),
			appBlock("elsewhere", "http = {}", ownPool, `name = "readdressed"`),
			appBlock("web", `http = { host_port = 31004 }, rtp = { host_port = 31010, size = 3 }, inner = { container_port = 9, host_port = "none" }`, ownPool),
			serviceBlock("front", "http = { port = terraform_data.port.output }", ownPool),
			serviceBlock("dns", `dns = { port = 31053, protocol = "udp" }`, "pool = sensitive(portplan_pool.nodes.name)"))
		s.expectDiff(`
Ports: 2 moved, 2 freed, 1 unknown, 1 grown, 2 added.
  CHANGE   PORT                                  RESOURCE                NAME  POOL
! MOVED    31001/tcp -> 31004/tcp                portplan_app.web        http  nodes
! MOVED    9001 -> 9003                          portplan_table.t        a     -
- FREED    31002/tcp                             portplan_app.web        old   nodes
- FREED    9002                                  portplan_table.t        b     -
? unknown  31003/tcp -> (known after apply)      portplan_service.front  http  nodes
+ grown    31010-31011/tcp -> 31010-31012/tcp    portplan_app.web        rtp   nodes
+ added    31053/udp                             portplan_service.dns    dns   (sensitive)
+ added    9004                                  portplan_table.t        c     -`, "-replace=portplan_app.replaced")

		s.runs(2, "diff saved", "is a saved plan")
		s.Write("state.json", s.Must("show", "-json").Output)
		s.runs(2, "diff state.json", "no plan")
	})
}
