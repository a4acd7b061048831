terraform {
  required_providers {
    portplan   = { source = "portplan/portplan" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "host" {
  description = "The URL of the cluster's API server."
  type        = string
}

variable "token" {
  description = "A bearer token that may manage Services in the default namespace."
  type        = string
  sensitive   = true
}

variable "ca_file" {
  description = "The path of the PEM certificate that vouches for the API server."
  type        = string
}

provider "kubernetes" {
  host                   = var.host
  token                  = var.token
  cluster_ca_certificate = file(var.ca_file)
}
