variables {
  bind = "::1"
}

run "writes_each_protocol_and_each_port_of_a_block" {
  command = plan

  variables {
    services = {
      "infra/dns" = {
        session_affinity = "Client_IP"
        listeners        = { dns = { port = 53, protocol = "UDP, TCP", backends = [{ port = 5353, addresses = ["127.0.0.2"] }] } }
      }
      voice = {
        listeners = { rtp = { port = 10000, size = 1100, protocol = "udp", backends = [{ port = 20000, addresses = ["127.0.0.3"] }] } }
      }
    }
  }

  assert {
    condition = alltrue([for text in [
      "upstream infra_dns_dns_tcp_53 {\n    hash $remote_addr consistent;\n    server 127.0.0.2:5353;",
      "listen [::1]:53;",
      "listen [::1]:53 udp reuseport;",
      "upstream voice_rtp_udp_11099 {\n    server 127.0.0.3:21099;",
    ] : strcontains(output.config, text)])
    error_message = "A listener or an upstream is missing."
  }

  assert {
    condition     = length(regexall("listen ", output.config)) == 1102
    error_message = "Each port and protocol should be listened on once."
  }
}

run "lists_apps_in_one_order_on_every_port" {
  command = plan

  variables {
    services = {
      ftp = {
        listeners = {
          control = { port = 21, backends = [for app, port in { blue = 31001, green = 31002 } : { app = app, port = port, addresses = ["127.0.0.2"] }] }
          data    = { port = 20, backends = [for app, port in { blue = 31004, green = 31003 } : { app = app, port = port, addresses = ["127.0.0.2"] }] }
        }
      }
    }
  }

  assert {
    condition     = join(" ", regexall("3100.", output.config)) == "31001 31002 31004 31003"
    error_message = "Affinity would send a client to two apps:\n${output.config}"
  }
}

run "refuses_a_bind_with_a_port" {
  command = plan

  variables {
    bind     = "127.0.0.1:80;"
    services = {}
  }

  expect_failures = [output.config]
}

run "refuses_a_host_that_reads_as_a_socket" {
  command = plan

  variables {
    services = { web = { listeners = { http = { port = 80, backends = [{ port = 80, addresses = ["UNIX"] }] } } } }
  }

  expect_failures = [output.config]
}
