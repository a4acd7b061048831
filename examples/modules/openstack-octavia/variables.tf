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
  description = "The Octavia load balancer to add listeners to."
  nullable    = false
  type        = string
}

variable "load_balancer_provider" {
  description = "The load balancer's loadbalancer_provider. Any but ovn is taken to do all that amphora does."
  default     = "amphora"
  nullable    = false
  type        = string
}

variable "subnet_id" {
  description = "The subnet that the apps' addresses are in, if it is not the load balancer's."
  default     = null
  type        = string
}
