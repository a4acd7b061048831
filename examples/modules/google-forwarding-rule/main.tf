resource "google_compute_region_health_check" "this" {
  for_each = local.rules

  name   = each.value.name
  region = var.region

  dynamic "http_health_check" {
    for_each = each.value.probe.type == "http" ? [each.value.probe] : []
    content {
      port         = http_health_check.value.port
      request_path = http_health_check.value.path
    }
  }

  dynamic "https_health_check" {
    for_each = each.value.probe.type == "https" ? [each.value.probe] : []
    content {
      port         = https_health_check.value.port
      request_path = https_health_check.value.path
    }
  }

  dynamic "tcp_health_check" {
    for_each = contains(["http", "https"], each.value.probe.type) ? [] : [each.value.probe]
    content {
      port = tcp_health_check.value.port
    }
  }

  lifecycle {
    # Google cannot rename a resource, and remaking this one is not worth an outage.
    ignore_changes = [name]
  }
}

resource "google_compute_region_backend_service" "this" {
  for_each = local.rules

  name                  = each.value.name
  description           = "Service ${each.value.service}"
  region                = var.region
  load_balancing_scheme = "EXTERNAL"
  protocol              = each.value.protocol
  health_checks         = [google_compute_region_health_check.this[each.key].id]
  session_affinity      = each.value.session_affinity

  dynamic "backend" {
    for_each = var.instance_groups[each.value.service]
    content {
      group          = backend.value
      balancing_mode = "CONNECTION"
    }
  }

  lifecycle {
    ignore_changes = [name]

    precondition {
      condition     = alltrue([for block in each.value.blocks : each.value.first <= block.port && block.last <= each.value.last])
      error_message = "The range ${each.value.first}-${each.value.last} does not cover the listeners of service ${jsonencode(each.value.service)}. Give the service contiguous = true, or take it out of one_rule_for."
    }

    precondition {
      condition     = contains(keys(var.instance_groups), each.value.service)
      error_message = "Add ${jsonencode(each.value.service)} to instance_groups, with the groups that run its apps or with an empty list."
    }
  }
}

# Google refuses a rule that overlaps another. Terraform updates this after it
# destroys rules and before it creates any, so an old range is gone in time.
resource "terraform_data" "ranges" {
  input = { for key, rule in local.rules : key => "${rule.first}-${rule.last}" }

  lifecycle {
    precondition {
      condition     = length(local.overlaps) == 0
      error_message = "${join(" ", local.overlaps)} Take the services from one pool."
    }

    precondition {
      condition     = length(setsubtract(var.one_rule_for, keys(var.services))) == 0
      error_message = "one_rule_for has ${jsonencode(setsubtract(var.one_rule_for, keys(var.services)))}, and services does not. Correct the name, or remove it."
    }
  }
}

resource "google_compute_forwarding_rule" "this" {
  for_each   = local.rules
  depends_on = [terraform_data.ranges]

  name                  = each.value.name
  region                = var.region
  load_balancing_scheme = "EXTERNAL"
  ip_address            = var.ip_address
  ip_protocol           = each.value.protocol
  port_range            = "${each.value.first}-${each.value.last}"
  backend_service       = google_compute_region_backend_service.this[each.key].id

  lifecycle {
    ignore_changes = [name]
  }
}
