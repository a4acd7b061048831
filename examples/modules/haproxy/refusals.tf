# All that HAProxy cannot carry, or that could change the meaning of its file.
locals {
  invalid_addresses = [
    for address in local.addresses : address
    if !can(cidrhost("${address}/32", 0)) && !can(regex("^\\w[\\w.-]*$", address))
  ]

  # If any two listeners overlap, two neighbours in this order do.
  by_port = values({ for i, listener in local.listeners : "${try(format("%05d", listener.port), "")} ${i}" => listener })

  refusals = distinct(flatten([
    [for address in local.invalid_addresses : format("%q is not an IP address or a host name. Give the address alone.", address)],
    [
      for i, listener in local.by_port :
      "${local.by_port[i - 1].label} has the number ${listener.port}. ${listener.label} needs it too. Take both from one pool."
      if try(local.by_port[i - 1].port + local.by_port[i - 1].size > listener.port, false)
    ],
    [
      for listener in local.listeners : [
        join(",", listener.protocols) == "tcp" ? [] : [
          "${listener.label} carries ${join(",", listener.protocols)}, and HAProxy balances only tcp. Leave the service out with a selector, or use the nginx module for udp."
        ],
        contains(["none", "client_ip"], listener.affinity) ? [] : [
          "${listener.label} has session_affinity ${jsonencode(listener.affinity)}. Use \"none\" or \"client_ip\"."
        ],
        [
          for first in concat([listener.port], listener.servers[*].port) : "${listener.label} needs a whole size, and whole front and backend ports from 1 to 65535."
          if !try(first % 1 == 0 && listener.size % 1 == 0 && min(first, listener.size) >= 1 && first + listener.size <= 65536, false)
        ],
        [
          for probe in [for server in listener.servers : server.probe if server.probe != null] :
          "${listener.label} has the probe ${jsonencode(probe)}. A probe needs a port from 1 to 65535, the type tcp, http, https or grpc, and a path with no space or control character."
          if !try(probe.port % 1 == 0 && probe.port >= 1 && probe.port <= 65535, false) || !contains(["tcp", "http", "https", "grpc"], probe.type) || can(regex("[\\pZ\\p{Cc}]", probe.path))
        ],
      ]
    ],
  ]))
}
