resource "portplan_port" "http" {
  pool = "edge"
  name = "billing/http"
  port = 10001 # The number that it has today.
}

resource "portplan_port" "metrics" {
  pool = "edge"
  name = "billing/metrics"
}
