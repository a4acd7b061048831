import {
  to = portplan_service.web
  id = "edge/web"
}
