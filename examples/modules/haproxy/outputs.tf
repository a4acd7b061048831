output "config" {
  description = "A whole HAProxy configuration file."
  value = templatefile("${path.module}/haproxy.cfg.tftpl", {
    bind = local.hosts[local.bind]
    listeners = [
      for listener in local.listeners : merge(listener, {
        name = "${replace(listener.name, local.unsafe_characters, "_")}_${listener.port}"
        servers = [
          for i, server in listener.servers : merge(server, {
            name = "${replace(server.app, local.unsafe_characters, "_")}_${i}"
            host = local.hosts[server.address]
          })
        ]
      })
    ]
  })

  precondition {
    condition     = length(local.refusals) == 0
    error_message = join("\n\n", local.refusals)
  }
}
