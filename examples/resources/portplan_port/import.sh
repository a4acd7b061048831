terraform import portplan_port.ssh edge/vm-7/ssh
