terraform {
  required_version = ">= 1.8"

  required_providers {
    portplan = { source = "portplan/portplan" }
    azurerm  = { source = "hashicorp/azurerm", version = ">= 4.0" }
  }
}
