list "portplan_port" "edge" {
  provider = portplan

  # Terraform stops at 100 results unless told otherwise.
  limit = 10000

  config {
    pool = "edge"
  }
}
