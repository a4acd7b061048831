terraform {
  required_version = ">= 1.8"

  required_providers {
    portplan = { source = "portplan/portplan" }
    google   = { source = "hashicorp/google", version = ">= 5.0" }
  }
}
