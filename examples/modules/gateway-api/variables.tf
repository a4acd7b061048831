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
      }))
    }))
  }))
}

variable "name" {
  description = "The Gateway's name, which also starts the name of each route and Service."
  nullable    = false
  type        = string

  validation {
    condition     = can(regex("^[a-z]([a-z0-9-]{0,45}[a-z0-9])?$", var.name))
    error_message = "Use at most 47 lower-case letters, digits and hyphens. Start with a letter, and do not end with a hyphen."
  }
}

variable "namespace" {
  description = "The namespace of the Gateway and all else. It must exist."
  nullable    = false
  type        = string
}

variable "gateway_class_name" {
  description = "The GatewayClass of the controller that carries the traffic."
  nullable    = false
  type        = string
}

variable "route_version" {
  description = "The API version of TCPRoute and UDPRoute: v1, or v1alpha2 before release 1.6 of the Gateway API."
  default     = "v1"
  nullable    = false
  type        = string

  validation {
    condition     = contains(["v1", "v1alpha2"], var.route_version)
    error_message = "Use \"v1\" or \"v1alpha2\"."
  }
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

variable "address_names" {
  description = "For each app whose addresses are unknown in the plan: its name, to a lasting name for each address, in the same order."
  default     = {}
  nullable    = false
  type        = map(list(string))
}
