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
      })), [])
    }))
  }))
}

variable "bind" {
  description = "The IP address or host name to listen on. 0.0.0.0 is every IPv4 address."
  nullable    = false
  type        = string
}
