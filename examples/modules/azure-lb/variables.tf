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
}

variable "load_balancer_id" {
  description = "The Standard load balancer to add rules to."
  nullable    = false
  type        = string
}

variable "frontend_name" {
  description = "The name of its frontend IP configuration, which also starts the name of each rule, probe and pool."
  nullable    = false
  type        = string
}

variable "virtual_network_id" {
  description = "The virtual network that the apps' addresses are in."
  nullable    = false
  type        = string
}

variable "ip_address_type" {
  description = "The family of the frontend, and so of the apps' addresses: ipv4 or ipv6."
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
