variable "services" {
  nullable = false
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
        probe     = optional(object({ port = optional(number), type = optional(string), path = optional(string) }))
      }))
    }))
  }))
}
