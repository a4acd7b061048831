list "portplan_pool" "edge" {
  provider = portplan

  config {
    pool = "edge"
  }
}
