locals {
  text = <<-JSON
    {
      "id": "/shop/web",
      "networks": [{ "mode": "container/bridge" }],
      "container": { "portMappings": [{ "containerPort": 8080, "hostPort": 0 }] }
    }
  JSON
}

resource "portplan_pool" "agents" {
  name     = "agents"
  ports    = "31000-32000"
  strategy = "lowest"
}

resource "portplan_app" "this" {
  for_each = provider::portplan::from_marathon(local.text).apps

  name    = each.key
  pool    = portplan_pool.agents.name
  network = each.value.network
  ports   = each.value.ports
}

# The same text, with "hostPort": 31000.
output "manifest" {
  value = provider::portplan::to_marathon(local.text, portplan_app.this, {})
}
