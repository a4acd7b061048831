data "portplan_app" "web" {
  pool = "nodes"
  name = "web"
}

output "http_port" {
  value = data.portplan_app.web.host_ports.http
}
