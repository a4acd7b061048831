# An address can leave one name and take another in the same apply. Terraform
# updates this after it destroys attachments and before it creates any, so the
# leaving cannot undo the joining.
resource "terraform_data" "targets" {
  input = sha256(jsonencode({ for key, target in local.targets : key => target if contains(keys(var.address_names), target.app) }))

  lifecycle {
    precondition {
      condition     = length(local.listeners) <= 50
      error_message = "The services need ${length(local.listeners)} listeners, and a Network Load Balancer has at most 50. Share them among several, with a selector."
    }

    precondition {
      condition     = length(local.targets) <= var.max_targets
      error_message = "The services need ${length(local.targets)} targets, one for each address on each port, and max_targets is ${var.max_targets}. Share them among several load balancers, or raise max_targets if your quota allows: by default AWS takes 500 in each zone, or 500 in all with cross-zone load balancing."
    }
  }
}

resource "aws_lb_target_group_attachment" "this" {
  for_each   = local.targets # If an app's addresses are unknown in the plan, list it in address_names.
  depends_on = [terraform_data.targets]

  target_group_arn = aws_lb_target_group.this[each.value.listener].arn
  target_id        = each.value.address
  port             = each.value.port

  lifecycle {
    precondition {
      condition     = can(cidrhost("${each.value.address}/32", 0)) && strcontains(each.value.address, ":") == (var.ip_address_type == "ipv6")
      error_message = "Each address of app ${jsonencode(each.value.app)} must be an ${var.ip_address_type} address. A target group takes no host names, and only the family that ip_address_type gives."
    }
  }
}
