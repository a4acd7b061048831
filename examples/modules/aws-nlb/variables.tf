variable "services" {
  description = "Name to a portplan_service resource or data source, or to an object with these attributes."
  nullable    = false
  type = map(object({
    session_affinity = optional(string, "none")
    listeners = map(object({
      port     = number
      size     = optional(number, 1)
      protocol = optional(string, "tcp")
      backends = list(object({
        app       = optional(string, "app")
        port      = number
        addresses = list(string)
        probe = optional(object({
          port = optional(number)
          type = optional(string, "")
          path = optional(string, "")
        }))
      }))
    }))
  }))

  validation {
    condition = alltrue([
      for service in var.services : try(alltrue([for listener in service.listeners : contains(range(1, 51), listener.size)]), true)
    ])
    error_message = "Each size must be from 1 to 50: a Network Load Balancer has one port a listener, and at most 50 listeners."
  }
}

variable "load_balancer_arn" {
  description = "The Network Load Balancer to add listeners to."
  nullable    = false
  type        = string
}

variable "vpc_id" {
  description = "The VPC that the apps' addresses are in."
  nullable    = false
  type        = string
}

variable "ip_address_type" {
  description = "The family of the apps' addresses: ipv4 or ipv6. On a dualstack load balancer, UDP needs ipv6."
  default     = "ipv4"
  nullable    = false
  type        = string

  validation {
    condition     = contains(["ipv4", "ipv6"], var.ip_address_type)
    error_message = "Use \"ipv4\" or \"ipv6\"."
  }
}

variable "address_names" {
  description = "For each app whose addresses are unknown in the plan: its name, to a lasting name for each address, in the same order."
  default     = {}
  nullable    = false
  type        = map(list(string))
}

variable "max_targets" {
  description = "How many targets the load balancer's quota leaves for this module. An address counts once for each port."
  default     = 500
  nullable    = false
  type        = number
}
