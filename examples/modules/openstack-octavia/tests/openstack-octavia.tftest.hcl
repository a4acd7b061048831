mock_provider "openstack" {}

variables {
  load_balancer_id = "test"
}

run "gives_each_port_and_protocol_a_listener" {
  command = plan

  variables {
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        listeners = {
          http = { port = 80, backends = [{ port = 31001, addresses = ["127.0.0.2", "::1"], probe = { port = 31001, path = "/up" } }] }
        }
      }
      dns   = { listeners = { dns = { port = 53, protocol = "tcp,udp", backends = [{ port = 5353, addresses = [], probe = { port = 9000, path = "/up" } }] } } }
      voice = { listeners = { rtp = { port = 5004, size = 2, protocol = "udp", backends = [{ port = 6004, addresses = ["127.0.0.3"] }] } } }
    }
  }

  assert {
    condition = {
      for key, listener in openstack_lb_listener_v2.this : "${listener.protocol_port}/${listener.protocol}" =>
      join(" ", sort([for member in openstack_lb_members_v2.this[key].member : "${member.address}:${member.protocol_port}"]))
    } == { "53/TCP" = "", "53/UDP" = "", "80/TCP" = "127.0.0.2:31001 ::1:31001", "5004/UDP" = "127.0.0.3:6004", "5005/UDP" = "127.0.0.3:6005" }
    error_message = "The listeners and members are not the services' ports and backends."
  }

  assert {
    condition     = [for key, pool in openstack_lb_pool_v2.this : key if length(pool.persistence) > 0] == ["TCP 80"]
    error_message = "Only the service with affinity should be sticky."
  }

  assert {
    condition     = { for key, monitor in openstack_lb_monitor_v2.this : key => monitor.type } == { "TCP 53" = "TCP", "TCP 80" = "HTTP" }
    error_message = "Only a probe of the traffic port should become an HTTP monitor."
  }

  assert {
    condition     = openstack_lb_monitor_v2.this["TCP 80"].expected_codes == "200-399"
    error_message = "An HTTP monitor should accept what HAProxy does."
  }
}

run "asks_of_ovn_only_what_it_has" {
  command = plan

  variables {
    load_balancer_provider = "OVN"
    services               = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = [], probe = { path = "/up" } }] } } } }
  }

  assert {
    condition     = [openstack_lb_pool_v2.this["TCP 80"].lb_method, openstack_lb_monitor_v2.this["TCP 80"].type] == ["SOURCE_IP_PORT", "TCP"]
    error_message = "OVN has neither round robin nor HTTP monitors."
  }
}

run "refuses_affinity_on_ovn" {
  command = plan

  variables {
    load_balancer_provider = "ovn"
    services               = { web = { session_affinity = "client_ip", listeners = { http = { port = 80, backends = [] } } } }
  }

  expect_failures = [openstack_lb_pool_v2.this]
}

run "refuses_host_names" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = ["localhost"] }] } } } }
  }

  expect_failures = [openstack_lb_members_v2.this]
}
