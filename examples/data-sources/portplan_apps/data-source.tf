data "portplan_apps" "nodes" {
  pool = "nodes"
}

output "scrape_targets" {
  value = flatten([
    for app in data.portplan_apps.nodes.apps : [
      for address in app.addresses : "${address}:${app.host_ports.metrics}"
    ] if contains(keys(app.host_ports), "metrics") && app.addresses != null
  ])
}
