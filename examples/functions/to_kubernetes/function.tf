locals {
  text = <<-YAML
    apiVersion: v1
    kind: Service
    metadata: { name: web, namespace: shop }
    spec:
      type: NodePort
      ports:
        - port: 80
  YAML
}

resource "portplan_pool" "node_ports" {
  name     = "node-ports"
  ports    = "30000-30085"
  strategy = "lowest"
}

resource "portplan_service" "this" {
  for_each = provider::portplan::from_kubernetes(local.text).services

  name  = each.key
  pool  = each.value.pooled ? portplan_pool.node_ports.name : null
  ports = each.value.ports
}

# The same text, with nodePort: 30000.
output "manifest" {
  value = provider::portplan::to_kubernetes(local.text, {}, portplan_service.this)
}
