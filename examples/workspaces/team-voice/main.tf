variable "hosts" {
  description = "The addresses of the hosts that run the gateway."
  type        = list(string)
}

resource "portplan_app" "gateway" {
  name      = "voice/gateway"
  pool      = "nodes"
  network   = "host"
  addresses = var.hosts

  ports = {
    sip = { protocol = "tcp,udp" }
    rtp = { protocol = "udp", size = 10 }
  }
}

# With no ports argument, the service takes one for each of the app's.
resource "portplan_service" "gateway" {
  name   = "voice/gateway"
  pool   = "edge"
  roles  = ["voice"]
  labels = { balancer = "nginx" }
  apps   = [portplan_app.gateway]

  # A call's media must reach the host that took its signalling.
  session_affinity = "client_ip"
}

output "host_ports" {
  description = "The ports that the gateway listens on."
  value       = portplan_app.gateway.host_ports
}

output "service_ports" {
  description = "Where clients reach the gateway, on the load balancer."
  value       = portplan_service.gateway.service_ports
}
