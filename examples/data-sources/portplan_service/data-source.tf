data "portplan_service" "web" {
  pool = "edge"
  name = "web"
}

output "metrics_port" {
  value = data.portplan_service.web.service_ports.metrics
}
