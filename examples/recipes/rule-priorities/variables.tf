variable "listener_arn" {
  description = "The Application Load Balancer's listener."
  type        = string
}

variable "sites" {
  description = "Host name, with no wildcard, to the ARN of its target group."
  type        = map(string)
}
