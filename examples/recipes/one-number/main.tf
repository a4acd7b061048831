locals {
  shared = "20000-20999"
}

resource "portplan_pool" "nodes" {
  name  = "nodes"
  ports = "${local.shared},31000-32000"
  roles = { shared = local.shared }
}

resource "portplan_pool" "edge" {
  name   = "edge"
  ports  = "10000-19999,${local.shared}"
  static = local.shared
}

resource "portplan_app" "ftp" {
  name      = "ftp"
  pool      = portplan_pool.nodes.name
  roles     = ["shared"]
  network   = "host"
  addresses = ["192.0.2.5", "192.0.2.6"]
  ports     = { control = {}, passive = { size = 100 } }
}

resource "portplan_service" "ftp" {
  name  = "ftp"
  pool  = portplan_pool.edge.name
  apps  = [portplan_app.ftp]
  ports = { for name, port in portplan_app.ftp.host_ports : name => { port = port } }

  # A client's data connections must reach the host that has its control connection.
  session_affinity = "client_ip"
}
