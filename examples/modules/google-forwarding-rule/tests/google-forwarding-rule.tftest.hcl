mock_provider "google" {}

variables {
  name       = "edge"
  region     = "europe-west1"
  ip_address = "127.0.0.1"
}

run "forwards_only_each_services_own_ports" {
  variables {
    instance_groups = { "shop/web" = ["web-a", "web-b"], "shop-web" = [] }
    one_rule_for    = ["shop/web"]
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        port_range       = "10000-10010"
        listeners = {
          http = { port = 10000, backends = [{ port = 10000, probe = { port = 9000, path = "/up" } }] }
          data = { port = 10001, size = 10, protocol = "tcp,udp", backends = [] }
        }
      }
      shop-web = { port_range = "9998-9999", listeners = { below = { port = 9999, backends = [] }, further = { port = 9998, backends = [] } } }
    }
  }

  assert {
    condition     = output.port_ranges == { TCP = ["10000-10010", "9998-9998", "9999-9999"], UDP = ["10000-10010"] }
    error_message = "The rules forward ${jsonencode(output.port_ranges)}."
  }

  assert {
    condition     = [for rule in google_compute_forwarding_rule.this : rule.name] == ["edge-tcp-10000", "edge-tcp-9998", "edge-tcp-9999", "edge-udp-10000"]
    error_message = "Each rule needs a valid name of its own."
  }

  assert {
    condition     = [for service in google_compute_region_backend_service.this : "${service.session_affinity} ${length(service.backend)}"] == ["CLIENT_IP 2", "NONE 0", "NONE 0", "CLIENT_IP 2"]
    error_message = "Affinity and instance groups should follow the service."
  }

  assert {
    condition     = [for check in google_compute_region_health_check.this["TCP 10000"].http_health_check : [check.port, check.request_path]] == [[9000, "/up"]]
    error_message = "The health check is not the probe."
  }
}

run "refuses_ranges_that_miss_or_overlap" {
  command = plan

  variables {
    instance_groups = { short = [], block = [], inside = [] }
    one_rule_for    = ["short", "block"]
    services = {
      short    = { port_range = "90-90", listeners = { data = { port = 90, size = 2, backends = [] } } }
      block    = { port_range = "100-109", listeners = { data = { port = 100, backends = [] } } }
      inside   = { listeners = { http = { port = 109, backends = [] } } }
      homeless = { listeners = { http = { port = 200, backends = [] } } }
    }
  }

  expect_failures = [
    google_compute_region_backend_service.this["TCP 90"],
    terraform_data.ranges,
    google_compute_region_backend_service.this["TCP 200"],
  ]
}

run "refuses_one_rule_for_no_service" {
  command = plan

  variables {
    instance_groups = {}
    one_rule_for    = ["mistyped"]
    services        = {}
  }

  expect_failures = [terraform_data.ranges]
}
