locals {
  routes = {
    for key, route in provider::portplan::routes(var.services, { protocols = ["tcp", "udp"], address_names = var.address_names }) :
    key => merge(route, {
      label       = "${route.service}:${route.name}"
      protocol    = upper(route.protocol)
      listener    = "${route.protocol}-${route.port}"
      object_name = "${var.name}-${route.protocol}-${route.port}"
    })
  }

  # All of an EndpointSlice's addresses have one port.
  slices = merge([
    for key, route in local.routes : {
      for port, addresses in { for target in route.targets : target.port => target.address... } :
      "${key} ${port}" => { route = key, label = route.label, protocol = route.protocol, port = port, addresses = addresses }
    }
  ]...)
}
