package acceptance_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// everyMock reads each mocked type, and wires a service to mocked data sources.
const everyMock = `
resource "portplan_pool" "nodes" {
  name  = "nodes"
  ports = "31000-31999"
}
data "portplan_pool" "nodes" { name = "nodes" }
data "portplan_apps" "all" { pool = "nodes" }
data "portplan_services" "all" { pool = "edge" }
data "portplan_app" "api" {
  pool = "nodes"
  name = "api"
}
data "portplan_service" "api" {
  pool = "edge"
  name = "api"
}
resource "portplan_port" "ssh" {
  pool = portplan_pool.nodes.name
  name = "ssh"
}
resource "portplan_port" "pinned" {
  pool = "edge"
  name = "pinned"
  port = data.portplan_port.api.port + 1
}
data "portplan_port" "api" {
  pool = "edge"
  name = "api"
}
resource "portplan_service" "selected" {
  name     = "selected"
  apps     = concat([data.portplan_app.api], values(data.portplan_apps.all.apps))
  selector = { tier = "front" }
}
output "mocked" {
  value = join(" ", [
    portplan_pool.nodes.capacity, portplan_app.web.host_ports.http, data.portplan_pool.nodes.free,
    data.portplan_app.api.env.PORT_HTTP, data.portplan_apps.all.apps.web.host_ports.http,
    data.portplan_service.api.listeners.http.port, data.portplan_services.all.services.web.listeners.http.backends[0].addresses[0],
    portplan_port.ssh.port, portplan_port.pinned.port,
  ])
}`

const everyMockRuns = `
run "every_mock" {
  assert {
    condition     = output.mocked == "1000 31000 1000 8080 31000 10000 192.0.2.1 2200 2201"
    error_message = output.mocked
  }
}
run "plan_alone" { command = plan }`

func TestMocksExample(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		// If the mock were not in use, this store would fail the run.
		s := site{testbed.Example(t, cli, ".", "PORTPLAN_STORE=none://"), t}
		s.Dir = filepath.Join(s.Dir, "mocks")
		runs := string(s.read("url.tftest.hcl")) + everyMockRuns
		if cli == testbed.OpenTofu { // It has no source, so the mocks go inside the block.
			runs = strings.Replace(runs, `source = "."`, string(s.read("portplan.tfmock.hcl")), 1)
			runs += "\noverride_resource { target = portplan_port.pinned }"
		}
		s.Write("url.tftest.hcl", runs)
		s.Write("every_mock.tf", everyMock)
		s.Must("init")
		s.Expect(s.Must("test"), "3 passed, 0 failed")
	})
}
