terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

# The default strategy, hash, seldom gives two new ports one first choice. So the
# merge usually gets the numbers that the pull request showed.
resource "portplan_pool" "nodes" {
  name  = "nodes"
  ports = "31000-32000"
}
