locals {
  text = <<-HCL
    job "shop" {
      group "web" {
        network {
          port "http" {}
        }
      }
    }
  HCL
}

resource "portplan_pool" "clients" {
  name     = "clients"
  ports    = "10000-19999"
  strategy = "lowest"
}

resource "portplan_app" "this" {
  for_each = provider::portplan::from_nomad(local.text).apps

  name    = each.key
  pool    = portplan_pool.clients.name
  network = each.value.network
  ports   = each.value.ports
}

# The same text, with port "http" { static = 10000 }.
output "manifest" {
  value = provider::portplan::to_nomad(local.text, portplan_app.this, {})
}
