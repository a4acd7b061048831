resource "portplan_pool" "edge" {
  name   = "edge"
  ports  = "80,10000-19999"
  static = "80"
}

resource "portplan_app" "web" {
  name      = "web"
  network   = "container"
  addresses = ["192.0.2.5", "192.0.2.6"]
  labels    = { tier = "front" }
  ports = {
    http    = { container_port = 8080 }
    metrics = { container_port = 9090 }
  }
}

resource "portplan_service" "web" {
  name     = "web"
  pool     = portplan_pool.edge.name
  apps     = [portplan_app.web]
  selector = { tier = "front" }

  ports = {
    public  = { port = 80, target = "http" }
    metrics = {} # any front port, to the app port of the same name
  }
}

output "listeners" {
  value = portplan_service.web.listeners
}
