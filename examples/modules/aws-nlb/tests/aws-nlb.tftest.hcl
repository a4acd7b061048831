mock_provider "aws" {}

variables {
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:loadbalancer/net/test/0"
  vpc_id            = "vpc-0"
}

run "gives_each_number_one_listener" {
  command = plan

  variables {
    address_names = { blue = ["one"] }
    max_targets   = 5
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        listeners = {
          http = {
            port = 80
            backends = [
              { port = 31001, addresses = ["127.0.0.2", "127.0.0.2"], probe = { port = 31001, path = "/up" } },
              { app = "blue", port = 31002, addresses = ["127.0.0.3"], probe = { port = 31002, path = "/up" } },
            ]
          }
        }
      }
      dns = {
        listeners = {
          tcp = { port = 53, backends = [{ port = 5353, addresses = ["127.0.0.4"] }] }
          udp = { port = 53, protocol = "udp", backends = [{ port = 5353, addresses = ["127.0.0.4"] }] }
        }
      }
      voice = {
        listeners = {
          rtp = { port = 5004, size = 2, protocol = "udp", backends = [{ port = 6004, addresses = ["127.0.0.5"], probe = { port = 9000, type = "grpc" } }] }
        }
      }
      idle = { listeners = { http = { port = 81, backends = [] } } }
    }
  }

  assert {
    condition     = { for listener in aws_lb_listener.this : listener.port => listener.protocol } == { 53 = "TCP_UDP", 80 = "TCP", 81 = "TCP", 5004 = "UDP", 5005 = "UDP" }
    error_message = "The listeners are not the services' ports."
  }

  assert {
    condition = { for key, target in aws_lb_target_group_attachment.this : key => "${target.target_id}:${target.port}" } == {
      "53 127.0.0.4 5353"   = "127.0.0.4:5353"
      "80 127.0.0.2 31001"  = "127.0.0.2:31001"
      "80 blue:one 31002"   = "127.0.0.3:31002"
      "5004 127.0.0.5 6004" = "127.0.0.5:6004"
      "5005 127.0.0.5 6005" = "127.0.0.5:6005"
    }
    error_message = "The targets are not the backends."
  }

  assert {
    condition     = [for port, group in aws_lb_target_group.this : port if group.stickiness[0].enabled] == ["80"]
    error_message = "Only the service with affinity should be sticky."
  }

  assert {
    condition = (
      [for check in aws_lb_target_group.this["80"].health_check : [check.protocol, check.port, check.path, check.matcher]] == [["HTTP", "traffic-port", "/up", "200-399"]] &&
      [for check in aws_lb_target_group.this["5005"].health_check : [check.protocol, check.port, check.path, check.matcher]] == [["TCP", "9000", "", ""]]
    )
    error_message = "The health checks are not the probes."
  }
}

run "refuses_too_many_ports_and_two_groups_on_a_number" {
  command = plan

  variables {
    services = {
      one   = { listeners = { dns = { port = 53, backends = [{ port = 1, addresses = ["127.0.0.2"] }] } } }
      two   = { listeners = { dns = { port = 53, protocol = "udp", backends = [{ port = 1, addresses = ["127.0.0.3"] }] } } }
      voice = { listeners = { rtp = { port = 5000, size = 50, backends = [] } } }
    }
  }

  expect_failures = [aws_lb_target_group.this["53"], terraform_data.targets]
}

run "refuses_host_names_and_the_other_family" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = ["localhost", "::1", "0:0::1"] }] } } } }
  }

  expect_failures = [aws_lb_target_group_attachment.this["80 localhost 80"], aws_lb_target_group_attachment.this["80 ::1 80"]]
}

run "refuses_too_many_targets" {
  command = plan

  variables {
    services = { web = { listeners = { data = { port = 80, size = 3, backends = [{ port = 80, addresses = [for n in range(167) : "127.0.1.${n}"] }] } } } }
  }

  expect_failures = [terraform_data.targets]
}
