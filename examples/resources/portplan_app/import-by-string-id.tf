import {
  to = portplan_app.web
  id = "nodes/web"
}
