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
      "  server ftp_0 [::1]:2121 track probe:21:ftp_0/probe",
      "  http-check send meth GET uri '/up' ver HTTP/1.1 hdr Host [::1]:9000",
      "  bind 127.0.0.1:5000-5009",
      "  server ftp_0 localhost:-1000",
    ] : contains(split("\n", output.config), line)])
    error_message = "A line is missing from:\n${output.config}"
  }
}

run "refuses_udp" {
  command = plan

  variables {
    services = { dns = { listeners = { dns = { port = 53, protocol = "tcp,udp" } } } }
  }

  expect_failures = [output.config]
}
