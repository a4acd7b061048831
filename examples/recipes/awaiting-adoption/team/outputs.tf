output "ports" {
  value = { http = portplan_port.http.port, metrics = portplan_port.metrics.port }
}
