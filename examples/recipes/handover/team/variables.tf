variable "team" {
  description = "The team's name. Each team has a state of its own."
  type        = string
}

variable "port" {
  description = "The number that the team wants."
  type        = number
}
