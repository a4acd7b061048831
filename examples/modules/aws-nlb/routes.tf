locals {
  routes = provider::portplan::routes(var.services, { protocols = ["tcp", "udp"], address_names = var.address_names })

  # A number has one listener, so its TCP and UDP routes become one.
  routes_by_port = { for route in local.routes : route.port => route... }
  listeners      = { for port, routes in local.routes_by_port : port => merge(routes[0], { protocol = upper(join("_", routes[*].protocol)) }) }

  # A target's key says nothing of other targets, so a change to one leaves the rest alone.
  targets = merge([
    for port, listener in local.listeners : {
      for target in listener.targets :
      "${port} ${target.name} ${target.port}" => { listener = port, app = target.app, address = target.address, port = target.port }
    }
  ]...)
}
