output "target_group_arns" {
  description = "Front port number to the ARN of its target group."
  value       = { for port, group in aws_lb_target_group.this : port => group.arn }
}
