mock_provider "google" {}

variables {
  name       = "edge"
  region     = "europe-west1"
  ip_address = "127.0.0.1"
}

run "forwards_only_each_services_own_ports" {
  variables {
    instance_groups = { "shop/web" = ["web-a", "web-b"], "shop-web" = [] }
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        port_range       = "10000-10010"
        listeners = {
          http = { port = 10000, backends = [{ port = 10000, probe = { port = 9000, path = "/up" } }] }
          data = { port = 10001, size = 10, protocol = "tcp,udp" }
        }
      }
      shop-web = { listeners = { below = { port = 9999 }, above = { port = 10011 } } }
    }
  }

  assert {
    condition     = output.port_ranges == { TCP = ["10011-10011", "9999-9999", "10000-10010"], UDP = ["10000-10010"] }
    error_message = "The rules forward ${jsonencode(output.port_ranges)}."
  }

  assert {
    condition     = length(toset([for rule in google_compute_forwarding_rule.this : regex("^edge-shop-web-[0-9a-f]{8}$", rule.name)])) == 4
    error_message = "Each rule needs a valid name of its own."
  }

  assert {
    condition     = [for service in google_compute_region_backend_service.this : "${service.session_affinity} ${length(service.backend)}"] == ["NONE 0", "NONE 0", "CLIENT_IP 2", "CLIENT_IP 2"]
    error_message = "Affinity and instance groups should follow the service."
  }

  assert {
    condition     = [for check in google_compute_region_health_check.this["shop/web TCP"].http_health_check : [check.port, check.request_path]] == [[9000, "/up"]]
    error_message = "The health check is not the probe."
  }
}

run "refuses_what_passthrough_cannot_carry" {
  command = plan

  variables {
    instance_groups = { changed = [], sctp = [], short = [], block = [], inside = [] }
    services = {
      changed  = { listeners = { http = { port = 80, backends = [{ port = 31000 }] } } }
      sctp     = { listeners = { signalling = { port = 2905, protocol = "sctp" } } }
      short    = { port_range = "90-90", listeners = { data = { port = 90, size = 2 } } }
      block    = { listeners = { data = { port = 100, size = 10 } } }
      inside   = { listeners = { http = { port = 109 } } }
      homeless = { listeners = { http = { port = 200 } } }
    }
  }

  expect_failures = [
    google_compute_region_backend_service.this["changed TCP http"],
    google_compute_region_backend_service.this["sctp SCTP signalling"],
    google_compute_region_backend_service.this["short TCP"],
    google_compute_region_backend_service.this["inside TCP http"],
    google_compute_region_backend_service.this["homeless TCP http"],
  ]
}
