mock_provider "kubernetes" {}

variables {
  name               = "edge"
  namespace          = "default"
  gateway_class_name = "test"
}

run "gives_each_backend_port_a_slice" {
  command = plan

  variables {
    route_version   = "v1alpha2"
    ip_address_type = "ipv6"
    address_names   = { blue = ["one"] }
    services = {
      voice = {
        listeners = {
          rtp = {
            port     = 5004
            size     = 2
            protocol = "udp"
            backends = [{ port = 6004, addresses = ["2001:db8::1", "2001:DB8::2"] }, { app = "blue", port = 7004, addresses = ["2001:db8::3"] }]
          }
        }
      }
    }
  }

  assert {
    condition = {
      for slice in values(kubernetes_manifest.slice)[*].manifest :
      slice.metadata.name => join(" ", flatten([slice.addressType, slice.ports[0].protocol, slice.ports[0].port, slice.endpoints[*].addresses]))
      } == {
      edge-udp-5004-6004 = "IPv6 UDP 6004 2001:db8::1 2001:db8::2"
      edge-udp-5005-6005 = "IPv6 UDP 6005 2001:db8::1 2001:db8::2"
      edge-udp-5004-7004 = "IPv6 UDP 7004 2001:db8::3"
      edge-udp-5005-7005 = "IPv6 UDP 7005 2001:db8::3"
    }
    error_message = "The slices are not the backends."
  }

  assert {
    condition     = kubernetes_manifest.route["udp/5004"].manifest.apiVersion == "gateway.networking.k8s.io/v1alpha2"
    error_message = "The routes should have route_version."
  }
}

run "refuses_affinity_and_addresses_that_kubernetes_would" {
  command = plan

  variables {
    services = {
      sticky = { session_affinity = "client_ip", listeners = { http = { port = 80, backends = [] } } }
      web = {
        listeners = {
          http = {
            port = 81
            backends = [
              { port = 1, addresses = ["localhost"] },
              { port = 2, addresses = ["2001:db8::1"] },
              { port = 3, addresses = ["127.0.0.2"] },
              { port = 4, addresses = [for n in range(1001) : cidrhost("10.0.0.0/8", n)] },
            ]
          }
        }
      }
    }
  }

  expect_failures = [
    kubernetes_manifest.route["tcp/80"],
    kubernetes_manifest.slice["tcp/81 1"],
    kubernetes_manifest.slice["tcp/81 2"],
    kubernetes_manifest.slice["tcp/81 3"],
    kubernetes_manifest.slice["tcp/81 4"],
  ]
}

run "refuses_too_many_listeners" {
  command = plan

  variables {
    services = { voice = { listeners = { rtp = { port = 5000, size = 65, backends = [] } } } }
  }

  expect_failures = [kubernetes_manifest.gateway]
}

run "refuses_no_listeners" {
  command = plan

  variables {
    services = {}
  }

  expect_failures = [kubernetes_manifest.gateway]
}
