import {
  to       = portplan_port.ssh
  identity = { pool = "edge", name = "vm-7/ssh" }
}
