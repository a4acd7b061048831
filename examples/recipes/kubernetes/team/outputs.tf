output "new_node_port" {
  value = portplan_port.new.port
}
