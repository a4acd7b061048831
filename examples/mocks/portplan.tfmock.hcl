# Every mocked app and service has one port, named http, and every list has one
# entry, named web. For other names or numbers, use override_resource or override_data.

mock_resource "portplan_pool" {
  defaults = { capacity = 1000 }
}

# OpenTofu refuses a default for an argument that is set. Give a port that is
# pinned an override_resource with no values.
mock_resource "portplan_port" {
  defaults = { port = 2200 }
}

mock_resource "portplan_app" {
  defaults = {
    network         = "bridge"
    host_ports      = { http = 31000 }
    container_ports = { http = 8080 }
    env             = { PORT_HTTP = 8080, HOST_PORT_HTTP = 31000 }
    mappings        = { http = { container_port = 8080, host_port = 31000, size = 1, protocol = "tcp", role = "*", bind = "all", sidecar = false } }
  }
}

mock_resource "portplan_service" {
  defaults = {
    session_affinity = "none"
    service_ports    = { http = 10000 }
    port_range       = "10000-10000"

    # Terraform leaves this empty, as it does any mocked map of nested attributes.
    listeners = {
      http = {
        port     = 10000, size = 1, protocol = "tcp", target_port = 31000
        backends = [{ app = "web", port = 31000, addresses = ["192.0.2.1"], probe = { port = 31000, local_port = 8080, type = "tcp", path = null } }]
      }
    }
  }
}

mock_data "portplan_pool" {
  defaults = { ports = "31000-31999", capacity = 1000, used = 0, free = 1000, available = 1000 }
}

mock_data "portplan_port" {
  defaults = { port = 2200 }
}

mock_data "portplan_app" {
  defaults = {
    network         = "bridge"
    addresses       = ["192.0.2.1"]
    host_ports      = { http = 31000 }
    container_ports = { http = 8080 }
    env             = { PORT_HTTP = 8080, HOST_PORT_HTTP = 31000 }
    mappings        = { http = { container_port = 8080, host_port = 31000, size = 1, protocol = "tcp", role = "*", bind = "all", sidecar = false } }
  }
}

mock_data "portplan_service" {
  defaults = {
    session_affinity = "none"
    service_ports    = { http = 10000 }
    port_range       = "10000-10000"
    listeners = {
      http = {
        port     = 10000, size = 1, protocol = "tcp", target_port = 31000
        backends = [{ app = "web", port = 31000, addresses = ["192.0.2.1"], probe = { port = 31000, local_port = 8080, type = "tcp", path = null } }]
      }
    }
  }
}

mock_data "portplan_apps" {
  defaults = {
    apps = {
      web = {
        id    = "nodes/web", name = "web", pool = "nodes", token = "mock", revision = 1
        ports = null, checks = null, roles = null, labels = null, probes = {}

        network         = "bridge"
        addresses       = ["192.0.2.1"]
        host_ports      = { http = 31000 }
        container_ports = { http = 8080 }
        env             = { PORT_HTTP = 8080, HOST_PORT_HTTP = 31000 }
        mappings        = { http = { container_port = 8080, host_port = 31000, size = 1, protocol = "tcp", role = "*", bind = "all", sidecar = false } }
      }
    }
  }
}

mock_data "portplan_services" {
  defaults = {
    services = {
      web = {
        id    = "edge/web", name = "web", pool = "edge", token = "mock", revision = 1
        ports = null, apps = [], selector = null, allow_no_backends = null, contiguous = null, roles = null, labels = null, srv_records = []

        session_affinity = "none"
        service_ports    = { http = 10000 }
        port_range       = "10000-10000"
        listeners = {
          http = {
            port     = 10000, size = 1, protocol = "tcp", target_port = 31000
            backends = [{ app = "web", port = 31000, addresses = ["192.0.2.1"], probe = { port = 31000, local_port = 8080, type = "tcp", path = null } }]
          }
        }
      }
    }
  }
}
