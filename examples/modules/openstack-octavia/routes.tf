locals {
  ovn = lower(trimspace(var.load_balancer_provider)) == "ovn"

  listeners = {
    for route in provider::portplan::routes(var.services) : "${upper(route.protocol)} ${route.port}" => merge(route, {
      label    = "${route.service}:${route.name}"
      protocol = upper(route.protocol)
      sticky   = route.session_affinity == "client_ip"
    })
  }

  # A monitor probes the traffic port, and OVN has no HTTP monitors.
  # A block gets none, since its ports listen only while they are in use.
  monitors = {
    for key, listener in local.listeners : key => (
      !local.ovn && try(listener.probe.path != null && listener.probe.port == listener.target_port, false)
      ? { type = upper(listener.probe.type), path = listener.probe.path }
      : { type = "TCP", path = null }
    ) if listener.protocol == "TCP" && var.services[listener.service].listeners[listener.name].size == 1
  }
}
