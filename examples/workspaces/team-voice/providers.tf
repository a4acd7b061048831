terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

# The store comes from PORTPLAN_STORE. The pools' teams go by this name.
provider "portplan" {
  workspace = "voice"
}
