resource "portplan_pool" "edge" {
  name   = "edge"
  ports  = "22,2200-2299"
  static = "22"
}

resource "portplan_port" "ssh" {
  pool = portplan_pool.edge.name
  name = "vm-7/ssh"
}

resource "portplan_port" "bastion" {
  pool = portplan_pool.edge.name
  name = "bastion/ssh"
  port = 22
}

output "ssh_port" {
  value = portplan_port.ssh.port
}
