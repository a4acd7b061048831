import {
  to       = portplan_pool.edge
  identity = { name = "edge" }
}
