locals {
  family = var.ip_address_type == "ipv6" ? "IPv6" : "IPv4"

  # Kubernetes refuses endpoints that are unspecified, loopback, link-local or link-local multicast.
  barred_address = "^(0\\.0\\.0\\.0$|127\\.|169\\.254\\.|224\\.0\\.0\\.|::1?$|fe[89ab][0-9a-f]:|ff[0-9a-f]2:)"
}

# It has no selector, so its endpoints are the slices below.
resource "kubernetes_service_v1" "this" {
  for_each = local.routes

  metadata {
    name      = each.value.object_name
    namespace = var.namespace
  }

  spec {
    ip_families = [local.family]

    port {
      name     = "traffic"
      port     = each.value.port
      protocol = each.value.protocol
    }
  }
}

# The provider's own resource for a slice does not send the protocol, which turns UDP into TCP.
resource "kubernetes_manifest" "slice" {
  for_each = local.slices # If an app's addresses are unknown in the plan, list it in address_names.

  manifest = {
    apiVersion = "discovery.k8s.io/v1"
    kind       = "EndpointSlice"
    metadata = {
      name      = "${local.routes[each.value.route].object_name}-${each.value.port}"
      namespace = var.namespace
      labels = {
        "kubernetes.io/service-name"             = kubernetes_service_v1.this[each.value.route].metadata[0].name
        "endpointslice.kubernetes.io/managed-by" = "terraform"
      }
    }
    addressType = local.family
    ports       = [{ name = "traffic", port = tonumber(each.value.port), protocol = each.value.protocol }]
    endpoints   = [for address in each.value.addresses : { addresses = [address], conditions = { ready = true } }]
  }

  lifecycle {
    precondition {
      condition     = alltrue([for address in each.value.addresses : can(cidrhost("${address}/32", 0)) && strcontains(address, ":") == (local.family == "IPv6")])
      error_message = "Each address behind ${each.value.label} must be an ${var.ip_address_type} address. A Service takes no host names, and only the family that ip_address_type gives."
    }

    precondition {
      condition     = !anytrue([for address in each.value.addresses : can(regex(local.barred_address, address))])
      error_message = "An address behind ${each.value.label} is loopback, link-local or a wildcard, and Kubernetes refuses those as endpoints. Give the one that the cluster reaches the app on."
    }

    precondition {
      condition     = length(each.value.addresses) <= 1000
      error_message = "${each.value.label} has ${length(each.value.addresses)} addresses on port ${each.value.port}, and an EndpointSlice takes 1000. Split the service."
    }
  }
}
