locals {
  routes = provider::portplan::routes(var.services, { protocols = ["tcp", "udp"], target_port = "same" })

  # A rule takes a range, so the first route of a block stands for all of it.
  blocks = values({
    for route in local.routes : jsonencode([route.service, route.name, route.protocol]) => merge(route, {
      last = route.port + var.services[route.service].listeners[route.name].size - 1
      # A rule's ports cannot change, so each block has its own unless the user asks otherwise.
      group = jsonencode([route.service, route.protocol, contains(var.one_rule_for, route.service) ? null : route.name])
      range = contains(var.one_rule_for, route.service) ? var.services[route.service].port_range : null
    }) if route.port == var.services[route.service].listeners[route.name].port
  })

  wanted_rules = [
    for blocks in { for block in local.blocks : block.group => block... } : {
      service          = blocks[0].service
      protocol         = upper(blocks[0].protocol)
      session_affinity = upper(blocks[0].session_affinity)
      first            = blocks[0].range == null ? blocks[0].port : tonumber(split("-", blocks[0].range)[0])
      last             = blocks[0].range == null ? blocks[0].last : tonumber(split("-", blocks[0].range)[1])
      blocks           = blocks

      # A rule has one health check.
      probe = coalesce(concat(blocks[*].probe, [{ port = blocks[0].port, type = "tcp", path = null }])...)
    }
  ]

  # A key holds no name, so renaming a service or a port keeps its rule.
  rules = {
    for key, rules in { for rule in local.wanted_rules : "${rule.protocol} ${rule.first}" => rule... } :
    key => merge(rules[0], { name = lower("${var.name}-${rules[0].protocol}-${rules[0].first}") })
  }

  # If any two rules overlap, two neighbours in this order do.
  by_port = values({ for i, rule in local.wanted_rules : format("%s %05d %d", rule.protocol, rule.first, i) => rule })
  overlaps = [
    for i, rule in local.by_port : "Services ${jsonencode(local.by_port[i - 1].service)} and ${jsonencode(rule.service)} both need ${rule.protocol} port ${rule.first}."
    if try(local.by_port[i - 1].protocol == rule.protocol && local.by_port[i - 1].last >= rule.first, false)
  ]
}
