variable "namespace" {
  description = "The team's namespace."
  type        = string
}

variable "adopt" {
  description = "The names of the team's Services that already have node ports."
  type        = set(string)
}
