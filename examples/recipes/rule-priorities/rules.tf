resource "aws_lb_listener_rule" "site" {
  for_each = var.sites

  listener_arn = var.listener_arn
  priority     = portplan_port.priority[each.key].port

  condition {
    host_header {
      values = [each.key]
    }
  }

  action {
    type             = "forward"
    target_group_arn = each.value
  }
}
