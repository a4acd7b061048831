terraform {
  required_version = ">= 1.8"

  required_providers {
    portplan = { source = "portplan/portplan" }
    # Earlier releases cannot change a health check from HTTP to TCP.
    aws = { source = "hashicorp/aws", version = ">= 6.29" }
  }
}
