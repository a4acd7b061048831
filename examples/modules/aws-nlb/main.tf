resource "aws_lb_target_group" "this" {
  for_each = local.listeners

  vpc_id          = var.vpc_id
  target_type     = "ip"
  ip_address_type = var.ip_address_type
  protocol        = each.value.protocol
  port            = each.value.port # Each target has its own, which wins.
  tags            = { Name = "${each.value.service}:${each.value.name}" }

  stickiness {
    type    = "source_ip"
    enabled = each.value.session_affinity == "client_ip"
  }

  health_check {
    port     = try(each.value.probe.port == each.value.target_port ? "traffic-port" : each.value.probe.port, "traffic-port")
    protocol = try(upper(regex("^https?$", each.value.probe.type)), "TCP")

    # Null would keep an HTTP check's values, and the provider refuses those on a TCP check.
    path    = can(regex("^https?$", each.value.probe.type)) ? each.value.probe.path : ""
    matcher = can(regex("^https?$", each.value.probe.type)) ? "200-399" : ""
  }

  lifecycle {
    # AWS does not delete a group that a listener uses.
    create_before_destroy = true

    precondition {
      condition     = length(distinct([for route in local.routes_by_port[each.key] : [route.session_affinity, route.target_port, keys(route.targets)]])) == 1
      error_message = "${join(" and ", [for route in local.routes_by_port[each.key] : "${route.service}:${route.name}"])} share port ${each.key}, but not their backends and affinity. A Network Load Balancer has one target group for a number: give them different numbers."
    }
  }
}

resource "aws_lb_listener" "this" {
  for_each = local.listeners

  load_balancer_arn = var.load_balancer_arn
  port              = each.value.port
  protocol          = each.value.protocol

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.this[each.key].arn
  }
}
