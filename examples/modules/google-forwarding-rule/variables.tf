variable "services" {
  description = "Name to a portplan_service resource or data source, or to an object with these attributes."
  nullable    = false
  type = map(object({
    session_affinity = optional(string, "none")
    port_range       = optional(string)
    listeners = map(object({
      port     = number
      size     = optional(number, 1)
      protocol = optional(string, "tcp")
      backends = list(object({
        app  = optional(string, "app")
        port = number
        probe = optional(object({
          port = optional(number)
          type = optional(string, "")
          path = optional(string, "")
        }))
      }))
    }))
  }))

  validation {
    condition     = alltrue([for service in var.services : service.port_range == null || can(regex("^\\d+-\\d+$", service.port_range)) if service != null])
    error_message = "Each port_range must be null, or a first and a last port such as \"80-80\"."
  }
}

variable "instance_groups" {
  description = "Each key of services to the self links of the instance groups that run its apps."
  nullable    = false
  type        = map(list(string))

  validation {
    condition     = alltrue([for groups in var.instance_groups : groups != null])
    error_message = "A list of instance groups is null. To say that there are none, write []."
  }
}

variable "one_rule_for" {
  description = "The keys of services that take one rule for their whole port_range. Such a rule is remade, with an outage, when the range changes."
  default     = []
  nullable    = false
  type        = set(string)
}

variable "name" {
  description = "Starts the name of each new resource. Each use of the module in a region needs its own."
  nullable    = false
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,19}$", var.name))
    error_message = "Use a lower-case letter, then at most 19 lower-case letters, digits and hyphens."
  }
}

variable "region" {
  description = "The region of the address and the instance groups."
  nullable    = false
  type        = string
}

variable "ip_address" {
  description = "The reserved external IPv4 address that the rules share."
  nullable    = false
  type        = string
}
