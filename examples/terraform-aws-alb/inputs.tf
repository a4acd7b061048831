terraform {
  required_version = ">= 1.8"

  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}

variable "vpc_id" {
  description = "The VPC that the apps' addresses are in."
  type        = string
}

variable "subnets" {
  description = "The subnets that the load balancer listens in."
  type        = list(string)
}

variable "security_groups" {
  description = "Groups that let clients reach the pool's ports, and the load balancer reach the apps."
  type        = list(string)
}

data "portplan_services" "edge" {
  pool = "edge"
}
