locals {
  kubernetes = provider::portplan::from_kubernetes(<<-YAML
    apiVersion: v1
    kind: Service
    metadata: { name: web, namespace: shop }
    spec:
      type: NodePort
      ports:
        - { name: http, port: 80, targetPort: 8080 }
  YAML
  )
}

# { http = { port = "0", protocol = "tcp", target = "8080" } }
output "ports" {
  value = local.kubernetes.services["shop/web/nodeport"].ports
}
