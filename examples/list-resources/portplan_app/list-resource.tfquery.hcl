list "portplan_app" "nodes" {
  provider = portplan

  # Terraform stops at 100 results unless told otherwise.
  limit = 10000

  config {
    pool = "nodes"
  }
}
