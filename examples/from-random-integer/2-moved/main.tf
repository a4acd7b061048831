resource "portplan_pool" "nodes" {
  name  = "nodes"
  ports = "31000-32000"
}

resource "portplan_port" "web" {
  pool = portplan_pool.nodes.name
  name = "web"
}

moved {
  from = random_integer.web
  to   = portplan_port.web
}

output "port" {
  value = portplan_port.web.port # was random_integer.web.result
}
