mock_provider "azurerm" {
  mock_resource "azurerm_lb_backend_address_pool" {
    defaults = { id = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/loadBalancers/test/backendAddressPools/test" }
  }
}

variables {
  load_balancer_id   = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/loadBalancers/test"
  virtual_network_id = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/virtualNetworks/test"
  frontend_name      = "edge"
}

run "gives_each_port_and_protocol_a_rule" {
  variables {
    address_names = { blue = ["one"] }
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        listeners = {
          http = {
            port = 80
            backends = [
              { port = 8080, addresses = ["127.0.0.2"], probe = { port = 9000, path = "/up" } },
              { app = "blue", port = 8080, addresses = ["127.0.0.3"], probe = { port = 9000, path = "/up" } },
            ]
          }
        }
      }
      dns  = { listeners = { dns = { port = 53, protocol = "tcp,udp", backends = [{ port = 5353, addresses = ["127.0.0.2"] }] } } }
      ftp  = { listeners = { data = { port = 5004, size = 2, backends = [{ port = 6004, addresses = ["127.0.0.2"] }] } } }
      idle = { listeners = { http = { port = 81, backends = [] } } }
    }
  }

  assert {
    condition = {
      for key, rule in azurerm_lb_rule.this : rule.name => join(" ", [
        rule.protocol, rule.frontend_port, rule.backend_port, rule.load_distribution,
        rule.probe_id == azurerm_lb_probe.this[key].id ? "${azurerm_lb_probe.this[key].protocol}:${azurerm_lb_probe.this[key].port}" : "unprobed",
      ])
      } == {
      edge-tcp-53   = "Tcp 53 5353 Default Tcp:5353"
      edge-udp-53   = "Udp 53 5353 Default unprobed"
      edge-tcp-80   = "Tcp 80 8080 SourceIP Http:9000"
      edge-tcp-81   = "Tcp 81 81 Default Tcp:81"
      edge-tcp-5004 = "Tcp 5004 6004 Default unprobed"
      edge-tcp-5005 = "Tcp 5005 6005 Default unprobed"
    }
    error_message = "The rules are not the services' ports, affinity and probes."
  }

  assert {
    condition     = azurerm_lb_probe.this["tcp/80"].request_path == "/up"
    error_message = "The probe lacks its path."
  }

  assert {
    condition = { for key, member in azurerm_lb_backend_address_pool_address.this : key => member.ip_address } == {
      "tcp/53 127.0.0.2"   = "127.0.0.2"
      "udp/53 127.0.0.2"   = "127.0.0.2"
      "tcp/80 127.0.0.2"   = "127.0.0.2"
      "tcp/80 blue:one"    = "127.0.0.3"
      "tcp/5004 127.0.0.2" = "127.0.0.2"
      "tcp/5005 127.0.0.2" = "127.0.0.2"
    }
    error_message = "The pools do not hold the backends."
  }
}

run "refuses_two_rules_for_one_backend_and_ports_that_azure_bars" {
  command = plan

  variables {
    services = {
      day   = { listeners = { rdp = { port = 10000, backends = [{ port = 3389, addresses = ["127.0.0.2"] }] } } }
      night = { listeners = { rdp = { port = 10001, backends = [{ port = 3389, addresses = ["127.0.0.2"] }] } } }
      mail  = { listeners = { smtp = { port = 25, backends = [{ port = 25, addresses = [], probe = { path = "/" } }] } } }
    }
  }

  expect_failures = [terraform_data.members, azurerm_lb_probe.this["tcp/25"]]
}

run "refuses_host_names_and_the_other_family" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = ["localhost", "::1"] }] } } } }
  }

  expect_failures = [azurerm_lb_backend_address_pool_address.this["tcp/80 localhost"], azurerm_lb_backend_address_pool_address.this["tcp/80 ::1"]]
}

run "refuses_the_highest_port" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 65535, backends = [] } } } }
  }

  expect_failures = [azurerm_lb_rule.this["tcp/65535"]]
}
