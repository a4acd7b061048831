terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

provider "portplan" {
  workspace = "platform"
}

resource "portplan_pool" "nodes" {
  name     = "nodes"
  ports    = "1000-1999"
  static   = "1001"
  exclude  = "1999"
  roles    = { media = "1500-1599", mesh = "1600-1699" }
  strategy = "lowest"

  unique_per = ["address", "protocol"]
  protocols  = ["tcp", "udp"]
  teams = {
    media = { workspaces = ["platform"], roles = ["media"], names = ["shop/*"], max_ports = 100 }
    rest  = { workspaces = ["*"], max_ports_per_workspace = 10 }
  }
}

resource "portplan_app" "web" {
  name      = "shop/web"
  pool      = portplan_pool.nodes.name
  roles     = ["mesh", "*"]
  labels    = { tier = "front" }
  addresses = ["127.0.0.5", "::1"]
  ports = {
    http = { container_port = 8080, bind = "loopback", sidecar = true }
    dns  = { container_port = 53, host_port = 1000, protocol = "tcp,udp" }
    rtp  = { size = 10, max_size = 12, protocol = "udp", align = 2 }
    rtcp = { protocol = "udp", follows = "rtp", offset = 20 }
  }
  checks = { ready = { port = "http", path = "/healthz", expose = true } }
}

resource "portplan_service" "web" {
  name             = "shop/web"
  pool             = portplan_pool.nodes.name
  roles            = ["media"]
  apps             = [portplan_app.web]
  selector         = { tier = "front" }
  session_affinity = "client_ip"
  contiguous       = true

  # A port between these two was dropped, and its number is spare.
  ports = { dns = {}, rtp = {} }
}

resource "portplan_service" "poolless" {
  name = "internal"
  apps = [portplan_app.web]
}

resource "portplan_port" "ssh" {
  pool = portplan_pool.nodes.name
  name = "vm-7/ssh"
  role = "mesh"
}

resource "portplan_table" "exporters" {
  ports = "9100-9199"
  names = ["postgres", "redis"]
  fixed = { node = 9100 }
}

data "portplan_apps" "all" {
  pool       = "nodes"
  selector   = { tier = "front" }
  depends_on = [portplan_app.web]
}

data "portplan_services" "all" {
  pool       = "nodes"
  depends_on = [portplan_service.web]
}

output "app_agrees" {
  value = data.portplan_apps.all.apps["shop/web"] == portplan_app.web
}

output "service_agrees" {
  value = data.portplan_services.all.services["shop/web"] == portplan_service.web
}

# The ledger has been reopened by force, without a missed claim. It also has another
# workspace's claims under two names, holds, a note, a vacancy and retired tokens.
data "portplan_pool" "nodes" {
  name       = "nodes"
  depends_on = [portplan_service.web, portplan_port.ssh]
}

output "allocations" {
  value = join(" ", [for a in data.portplan_pool.nodes.allocations : "${a.port}:${a.name}:${a.workspace}"])
}
