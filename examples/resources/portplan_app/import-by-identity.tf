import {
  to       = portplan_app.web
  identity = { pool = "nodes", name = "web" }
}
