data "portplan_services" "edge" {
  pool = "edge"
}

output "open_ports" {
  value = flatten([for service in data.portplan_services.edge.services : values(service.service_ports)])
}
