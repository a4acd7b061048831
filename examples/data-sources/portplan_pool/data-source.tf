data "portplan_pool" "nodes" {
  name = "nodes"
}

output "free" {
  value = data.portplan_pool.nodes.free
}

output "spreadsheet" {
  value = [for a in data.portplan_pool.nodes.allocations : "${a.port},${a.kind},${a.name}"]
}

output "ports_by_team" {
  value = { for name, team in data.portplan_pool.nodes.teams : name => team.used }
}
