resource "portplan_table" "exporters" {
  ports = "9100-9199"
  names = ["postgres", "redis", "nginx"]
  fixed = { node = 9100 }
}

output "redis_port" {
  value = portplan_table.exporters.assigned["redis"]
}
