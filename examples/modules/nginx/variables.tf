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

variable "bind" {
  description = "The IP address or host name to listen on. 0.0.0.0 is every IPv4 address."
  nullable    = false
  type        = string
}

variable "extra_binds" {
  description = "More addresses to listen on, such as [\"::\"] for every IPv6 address."
  default     = []
  nullable    = false
  type        = list(string)
}
