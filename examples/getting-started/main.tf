terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

resource "portplan_pool" "edge" {
  name  = "edge"
  ports = "2200-2299"
}

resource "portplan_port" "ssh" {
  pool = portplan_pool.edge.name
  name = "vm-7/ssh"
}
