locals {
  routes = provider::portplan::routes(var.services, { protocols = ["tcp", "udp"] })

  # An upstream has fixed ports, so each route needs its own. The file keeps a service's together.
  listeners = values({
    for route in local.routes : format("%s %s %s %05d", route.service, route.name, route.protocol, route.port) => {
      name     = replace("${route.service}_${route.name}_${route.protocol}", "/[^A-Za-z0-9._-]/", "_")
      port     = route.port
      protocol = route.protocol
      affinity = route.session_affinity
      # A consistent hash covers each server's port, so it would send one
      # client to different hosts on different ports.
      consistent = length(var.services[route.service].listeners) == 1 && var.services[route.service].listeners[route.name].size == 1
      # A plain hash goes by the servers' order, which must be the same on each port.
      servers = values({ for key, target in route.targets : "${target.app} ${key}" => key })
    }
  })
}
