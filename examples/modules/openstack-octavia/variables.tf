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
      for service in var.services : [for listener in coalesce(service.listeners, {}) : listener.size >= 1 && listener.size <= 1024 && listener.size % 1 == 0]
    ]))
    error_message = "Each size must be from 1 to 1024: Octavia needs a listener and a pool for each port of a block."
  }
}

variable "load_balancer_id" {
  description = "The Octavia load balancer to add listeners to."
  nullable    = false
  type        = string
}

variable "subnet_id" {
  description = "The subnet that the apps' addresses are in, if it is not the load balancer's."
  default     = null
  type        = string
}
