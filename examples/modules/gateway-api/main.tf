resource "kubernetes_manifest" "gateway" {
  manifest = {
    apiVersion = "gateway.networking.k8s.io/v1"
    kind       = "Gateway"
    metadata   = { name = var.name, namespace = var.namespace }
    spec = {
      gatewayClassName = var.gateway_class_name
      listeners = [
        for route in local.routes : {
          name          = route.listener
          port          = route.port
          protocol      = route.protocol
          allowedRoutes = { namespaces = { from = "Same" } }
        }
      ]
    }
  }

  lifecycle {
    precondition {
      condition     = length(local.routes) > 0
      error_message = "The services have no ports, and a Gateway needs a listener. Check the selector, or remove the module to give up the Gateway and its address."
    }

    precondition {
      condition     = length(local.routes) <= 64
      error_message = "The services need ${length(local.routes)} listeners, one for each port and protocol, and a Gateway has at most 64. Share them among several, with a selector."
    }
  }
}

resource "kubernetes_manifest" "route" {
  for_each = local.routes

  manifest = {
    apiVersion = "gateway.networking.k8s.io/${var.route_version}"
    kind       = "${each.value.protocol}Route"
    metadata   = { name = each.value.object_name, namespace = var.namespace }
    spec = {
      parentRefs = [{ name = var.name, sectionName = each.value.listener }]
      rules      = [{ backendRefs = [{ name = kubernetes_service_v1.this[each.key].metadata[0].name, port = each.value.port }] }]
    }
  }

  lifecycle {
    precondition {
      condition     = each.value.session_affinity == "none"
      error_message = "${each.value.label} asks for client_ip affinity, which a ${each.value.protocol}Route cannot express. Leave the service out with a selector, or drop its session_affinity."
    }
  }
}
