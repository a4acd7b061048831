variable "services" {
  description = "Name to a portplan_service resource or data source, or to an object with these attributes."
  nullable    = false
  type = map(object({
    session_affinity = optional(string, "none")
    listeners = map(object({
      port     = number
      size     = optional(number, 1)
      protocol = optional(string, "tcp")
      backends = optional(list(object({
        app       = optional(string, "app")
        port      = number
        addresses = optional(list(string), [])
        probe = optional(object({
          port = optional(number)
          type = optional(string, "")
          path = optional(string, "")
        }))
      })), [])
    }))
  }))

  validation {
    condition     = alltrue([for service in var.services : contains(["", "none", "client_ip"], lower(trimspace(service.session_affinity)))])
    error_message = "Each session_affinity must be \"none\" or \"client_ip\"."
  }

  validation {
    condition = alltrue(flatten([
      for service in var.services : [for listener in coalesce(service.listeners, {}) : contains(range(1, 51), listener.size)]
    ]))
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
  description = "The family of the apps' addresses: ipv4 or ipv6."
  default     = "ipv4"
  nullable    = false
  type        = string

  validation {
    condition     = contains(["ipv4", "ipv6"], var.ip_address_type)
    error_message = "Use \"ipv4\" or \"ipv6\"."
  }
}
