terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

resource "portplan_app" "web" {
  name  = "web"
  pool  = "nodes"
  ports = { http = { container_port = 8080 }, admin = {} }
}

resource "portplan_service" "web" {
  name  = "web"
  pool  = "edge"
  apps  = [portplan_app.web]
  ports = { http = {}, admin = {} }
}

output "url" {
  value = "http://example.com:${portplan_service.web.service_ports.http}"
}
