# Each pull request has a Terraform workspace of its own, such as pr-41.

variable "hosts" {
  description = "The addresses of the hosts that run the preview."
  type        = list(string)
}

resource "portplan_app" "web" {
  name      = "preview/${terraform.workspace}"
  pool      = "nodes"
  addresses = var.hosts

  ports = { http = { container_port = 8080 } }
}

resource "portplan_service" "web" {
  name   = portplan_app.web.name
  pool   = "edge"
  labels = { balancer = "haproxy" }
  apps   = [portplan_app.web]
}

output "service_ports" {
  description = "Where reviewers reach the preview, on the load balancer."
  value       = portplan_service.web.service_ports
}
