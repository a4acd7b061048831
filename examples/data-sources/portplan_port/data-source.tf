data "portplan_port" "ssh" {
  pool = "edge"
  name = "vm-7/ssh"
}

output "ssh_port" {
  value = data.portplan_port.ssh.port
}
