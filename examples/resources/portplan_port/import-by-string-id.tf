import {
  to = portplan_port.ssh
  id = "edge/vm-7/ssh"
}
