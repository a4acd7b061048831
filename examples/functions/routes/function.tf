resource "portplan_app" "dns" {
  name      = "dns"
  network   = "container"
  addresses = ["192.0.2.1", "192.0.2.2"]
  ports     = { dns = { container_port = 53, protocol = "tcp,udp" } }
}

resource "portplan_service" "dns" {
  name = "dns"
  apps = [portplan_app.dns]
}

output "forwarding" {
  # { "tcp/53" = ["192.0.2.1:53", "192.0.2.2:53"], "udp/53" = [...] }
  value = {
    for key, route in provider::portplan::routes({ dns = portplan_service.dns }, { protocols = ["tcp", "udp"] }) :
    key => keys(route.targets)
  }
}
