data "kubernetes_service_v1" "live" {
  for_each = var.adopt

  metadata {
    namespace = var.namespace
    name      = each.key
  }
}

# The kubernetes provider gives 0 for no node port. TCP and UDP may share one.
resource "portplan_port" "adopted" {
  for_each = merge([
    for name, service in data.kubernetes_service_v1.live : {
      for port in setunion(service.spec[0].port[*].node_port, service.spec[*].health_check_node_port) : "${name}/${port}" => port if port != 0
    }
  ]...)

  pool = "node-ports"
  name = "${var.namespace}/${each.key}"
  port = each.value
}

# Give this number to a new Service as its node_port.
resource "portplan_port" "new" {
  pool = "node-ports"
  name = "${var.namespace}/new/http"
}
