locals {
  # cidrhost gives an IPv6 address one spelling, so that it is bound once.
  binds = distinct([
    for address in concat([var.bind], var.extra_binds) : try(cidrhost("${trim(address, "[] ")}/128", 0), trim(address, "[] "), "")
  ])

  invalid_binds = [for address in local.binds : address if !can(cidrhost("${address}/32", 0)) && !can(regex("^\\w[\\w.-]*$", address))]
}

output "config" {
  description = "A stream block, to include at the top level of nginx.conf."
  value = templatefile("${path.module}/stream.conf.tftpl", {
    binds     = [for address in local.binds : strcontains(address, ":") ? "[${address}]" : address]
    listeners = local.listeners
  })

  precondition {
    condition     = length(local.invalid_binds) == 0
    error_message = "${join(" and ", formatlist("%q", local.invalid_binds))} is not an IP address or a host name. Give the address alone."
  }

  precondition {
    # One search of JSON, since making one list of all servers takes quadratic time.
    condition     = !can(regex("(?i)\"unix[:\"]", jsonencode([local.binds, local.listeners[*].servers])))
    error_message = "nginx reads the host name \"unix\" as the start of a socket's path. Give that host's IP address or full name."
  }
}
