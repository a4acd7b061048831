resource "portplan_port" "web" {
  pool = "edge"
  name = "${var.team}/web"
  port = var.port
}

output "port" {
  value = portplan_port.web.port
}
