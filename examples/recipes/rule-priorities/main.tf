# One pool for each listener.
resource "portplan_pool" "priorities" {
  name   = "https-rules"
  ports  = "1-50000"
  static = "1-99,49900-50000"
}

resource "portplan_port" "priority" {
  for_each = var.sites

  pool = portplan_pool.priorities.name
  name = each.key
}
