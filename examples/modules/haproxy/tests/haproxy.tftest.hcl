variables {
  bind = "127.0.0.1"
}

run "writes_listeners_blocks_and_probes" {
  command = plan

  variables {
    services = {
      "shop/ftp" = {
        session_affinity = "Client_IP"
        listeners = {
          control = { port = 21, backends = [{ app = "ftp", port = 2121, addresses = ["::1"], probe = { port = 9000, path = "up" } }] }
          data    = { port = 5000, size = 10, protocol = "TCP", backends = [{ app = "ftp", port = 4000, addresses = ["localhost"] }] }
        }
      }
    }
  }

  assert {
    condition = alltrue([for line in [
      "listen shop_ftp_control_21",
      "  balance source",
      "  server ftp_05546d [::1]:2121 id 349294 track probe:21:ftp_05546d/probe",
      "  http-check send meth GET uri '/up' ver HTTP/1.1 hdr Host [::1]:9000",
      "  bind 127.0.0.1:5000-5009",
      "  server ftp_00183b localhost:-1000 id 6204",
    ] : contains(split("\n", output.config), line)])
    error_message = "A line is missing from:\n${output.config}"
  }
}

run "keeps_the_ipv6_wildcard_off_ipv4" {
  command = plan

  variables {
    bind        = "0.0.0.0"
    extra_binds = ["[::]", "0::0"]
    services    = { web = { listeners = { http = { port = 80, backends = [] } } } }
  }

  assert {
    condition     = join(", ", regexall("bind .*", output.config)) == "bind 0.0.0.0:80, bind [::]:80 v6only"
    error_message = "Each family should be bound once in:\n${output.config}"
  }
}

run "lets_a_lone_ipv6_wildcard_take_both_families" {
  command = plan

  variables {
    bind     = "::"
    services = { web = { listeners = { http = { port = 80, backends = [] } } } }
  }

  assert {
    condition     = join(", ", regexall("bind .*", output.config)) == "bind [::]:80"
    error_message = "The one bind should have no option in:\n${output.config}"
  }
}

run "refuses_a_bind_with_a_port" {
  command = plan

  variables {
    bind     = "127.0.0.1:80\n  bogus"
    services = {}
  }

  expect_failures = [output.config]
}

run "refuses_udp" {
  command = plan

  variables {
    services = { dns = { listeners = { dns = { port = 53, protocol = "tcp,udp", backends = [] } } } }
  }

  expect_failures = [output.config]
}
