terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

# Without a store, here or in PORTPLAN_STORE, the ledger is the file portplan.db.
provider "portplan" {}

resource "portplan_pool" "nodes" {
  name  = "nodes"
  ports = "31000-32000"
}

resource "portplan_app" "web" {
  name  = "web"
  pool  = portplan_pool.nodes.name
  ports = { http = { container_port = 8080 } }
}

output "http_port" {
  value = portplan_app.web.host_ports.http
}
