terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

# The workspaces share one ledger. Between machines, use PostgreSQL, Consul or S3.
provider "portplan" {
  store = "../portplan.db"
}
