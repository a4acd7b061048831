locals {
  # A data source has no listeners while its pool is being rebuilt.
  entries = flatten([
    for service_name, service in var.services : [
      for port_name, listener in coalesce(service.listeners, {}) : [
        for protocol in coalescelist(distinct(regexall("[^,\\s]+", upper(listener.protocol))), ["TCP"]) : {
          service  = service_name
          name     = port_name
          protocol = protocol
          first    = listener.port
          last     = listener.port + listener.size - 1
          backends = listener.backends
          # port_range never covers a neighbour's port. Without one, each port needs its own rule.
          rule  = service.port_range == null ? "${service_name} ${protocol} ${port_name}" : "${service_name} ${protocol}"
          range = coalesce(service.port_range, "${listener.port}-${listener.port + listener.size - 1}")
          probes = [
            for backend in listener.backends : {
              port = coalesce(backend.probe.port, backend.port)
              type = coalesce(lower(trimspace(backend.probe.type)), backend.probe.path == "" ? "tcp" : "http")
              path = "/${trimprefix(backend.probe.path, "/")}"
            } if backend.probe != null
          ]
        }
      ]
    ]
  ])

  rules = {
    for key, entries in { for entry in local.entries : entry.rule => entry... } : key => {
      service  = entries[0].service
      protocol = entries[0].protocol
      first    = tonumber(split("-", entries[0].range)[0])
      last     = tonumber(split("-", entries[0].range)[1])
      entries  = entries

      # The hash keeps apart the names that differ only in what Google forbids.
      name = format("%s-%.32s-%.8s", var.name, replace(lower(entries[0].service), "/[^a-z0-9]/", "-"), sha256(key))

      # A rule has one health check. A probe serves if every backend of its port has it.
      probe = concat(
        [for entry in entries : entry.probes[0] if length(distinct(entry.probes)) == 1 && length(entry.probes) == length(entry.backends)],
        [{ port = entries[0].first, type = "tcp", path = "/" }],
      )[0]
    }
  }

  # If any two rules overlap, two neighbours in this order do.
  by_port = values({ for key, rule in local.rules : format("%s %05d %s", rule.protocol, rule.first, key) => rule })
  overlaps = {
    for i, rule in local.by_port : rule.name => local.by_port[i - 1].service
    if try(local.by_port[i - 1].protocol == rule.protocol && local.by_port[i - 1].last >= rule.first, false)
  }

  changed_ports = {
    for key, rule in local.rules : key => flatten([
      for entry in rule.entries : [
        for backend in entry.backends : "${entry.name} from ${entry.first} to ${backend.port} of app ${jsonencode(backend.app)}" if backend.port != entry.first
      ]
    ])
  }
}
