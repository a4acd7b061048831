import {
  to = portplan_pool.edge
  id = "edge"
}
