locals {
  routes = provider::portplan::routes(var.services, { protocols = ["tcp", "udp"], target_port = "shared", address_names = var.address_names })

  rules = {
    for key, route in local.routes : key => merge(route, {
      azure_name  = "${var.frontend_name}-${route.protocol}-${route.port}"
      label       = "${route.service}:${route.name}"
      target_port = coalesce(route.target_port, route.port) # A rule with no backends needs one too.
      probe       = coalesce(route.probe, { port = coalesce(route.target_port, route.port), type = "tcp", path = null })

      # Opening a connection says nothing of UDP, nor of a block, whose ports listen only while they are in use.
      probed = route.probe != null || route.protocol == "tcp" && var.services[route.service].listeners[route.name].size == 1
    })
  }

  # The key has no backend port, so a new one changes only the rule.
  members = merge([
    for key, rule in local.rules : {
      for target in rule.targets : "${key} ${target.name}" => merge(target, { rule = key, protocol = rule.protocol })
    }
  ]...)
}
