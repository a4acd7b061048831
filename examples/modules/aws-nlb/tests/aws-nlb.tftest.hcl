mock_provider "aws" {}

variables {
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:loadbalancer/net/test/0"
  vpc_id            = "vpc-0"
}

run "gives_each_number_one_listener" {
  command = plan

  variables {
    services = {
      "shop/web" = {
        session_affinity = "Client_IP"
        listeners = {
          http = {
            port = 80
            backends = [
              { port = 31001, addresses = ["127.0.0.2"], probe = { port = 31001, path = "/up" } },
              { port = 31002, addresses = ["127.0.0.3"], probe = { port = 31002, path = "/up" } },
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
      idle = { listeners = { http = { port = 81 } } }
    }
  }

  assert {
    condition     = { for listener in aws_lb_listener.this : listener.port => listener.protocol } == { 53 = "TCP_UDP", 80 = "TCP", 81 = "TCP", 5004 = "UDP", 5005 = "UDP" }
    error_message = "The listeners are not the services' ports."
  }

  assert {
    condition = { for key, target in aws_lb_target_group_attachment.this : key => "${target.target_id}:${target.port}" } == {
      "53/0/0"   = "127.0.0.4:5353"
      "80/0/0"   = "127.0.0.2:31001"
      "80/1/0"   = "127.0.0.3:31002"
      "5004/0/0" = "127.0.0.5:6004"
      "5005/0/0" = "127.0.0.5:6005"
    }
    error_message = "The targets are not the backends."
  }

  assert {
    condition     = [for port, group in aws_lb_target_group.this : port if group.stickiness[0].enabled] == ["80"]
    error_message = "Only the service with affinity should be sticky."
  }

  assert {
    condition = (
      [for check in aws_lb_target_group.this["80"].health_check : [check.protocol, check.port, check.path]] == [["HTTP", "traffic-port", "/up"]] &&
      [for check in aws_lb_target_group.this["5005"].health_check : [check.protocol, check.port]] == [["TCP", "9000"]]
    )
    error_message = "The health checks are not the probes."
  }
}

run "refuses_sctp_too_many_ports_and_clashes" {
  command = plan

  variables {
    services = {
      core  = { listeners = { signalling = { port = 2905, protocol = "sctp" } } }
      one   = { listeners = { http = { port = 80 }, dns = { port = 53, backends = [{ port = 1 }] } } }
      two   = { listeners = { http = { port = 80 }, dns = { port = 53, protocol = "udp", backends = [{ port = 2 }] } } }
      voice = { listeners = { rtp = { port = 5000, size = 48 } } }
    }
  }

  expect_failures = [aws_lb_target_group.this["2905"], aws_lb_target_group.this["80"], aws_lb_target_group.this["53"], terraform_data.targets]
}

run "refuses_host_names_and_the_other_family" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = ["localhost", "::1"] }] } } } }
  }

  expect_failures = [aws_lb_target_group_attachment.this["80/0/0"], aws_lb_target_group_attachment.this["80/0/1"]]
}
