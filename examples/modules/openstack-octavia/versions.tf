terraform {
  required_version = ">= 1.8"

  required_providers {
    portplan  = { source = "portplan/portplan" }
    openstack = { source = "terraform-provider-openstack/openstack", version = ">= 1.31" }
  }
}
