data "portplan_pool" "nodes" {
  name = "nodes"
}

output "free" {
  value = data.portplan_pool.nodes.free
}

output "spreadsheet" {
  value = [for a in data.portplan_pool.nodes.allocations : "${a.port},${a.kind},${a.name}"]
}
