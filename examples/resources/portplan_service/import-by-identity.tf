import {
  to       = portplan_service.web
  identity = { pool = "edge", name = "web" }
}
