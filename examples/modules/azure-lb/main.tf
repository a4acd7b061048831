resource "azurerm_lb_backend_address_pool" "this" {
  for_each = local.rules

  name            = each.value.azure_name
  loadbalancer_id = var.load_balancer_id
}

# A rule that needs no probe has one all the same. Terraform would delete a
# probe before taking it off its rule, and Azure refuses that.
resource "azurerm_lb_probe" "this" {
  for_each = local.rules

  name                = each.value.azure_name
  loadbalancer_id     = var.load_balancer_id
  port                = each.value.probe.port
  protocol            = lookup({ http = "Http", https = "Https" }, each.value.probe.type, "Tcp")
  request_path        = each.value.probe.path
  interval_in_seconds = 5
  probe_threshold     = 2

  lifecycle {
    precondition {
      condition     = each.value.probe.type != "http" || !contains([19, 21, 25, 70, 110, 119, 143, 220, 993], each.value.probe.port)
      error_message = "${each.value.label} has an HTTP check on port ${each.value.probe.port}, where Azure sends none. Check another port, or use a tcp check."
    }
  }
}

resource "azurerm_lb_backend_address_pool_address" "this" {
  for_each   = local.members # If an app's addresses are unknown in the plan, list it in address_names.
  depends_on = [terraform_data.members, azurerm_lb_probe.this]

  name                    = "ip-${substr(sha256(each.value.name), 0, 16)}" # Azure's names are short, and have no colon.
  backend_address_pool_id = azurerm_lb_backend_address_pool.this[each.value.rule].id
  virtual_network_id      = var.virtual_network_id
  ip_address              = each.value.address

  lifecycle {
    precondition {
      condition     = can(cidrhost("${each.value.address}/32", 0)) && strcontains(each.value.address, ":") == (var.ip_address_type == "ipv6")
      error_message = "Each address of app ${jsonencode(each.value.app)} must be an ${var.ip_address_type} address. A backend pool takes no host names, and only the frontend's family, which ip_address_type gives."
    }
  }
}

resource "azurerm_lb_rule" "this" {
  for_each = local.rules

  # Azure cancels a change to a pool when a rule is written meanwhile.
  depends_on = [terraform_data.members, azurerm_lb_backend_address_pool_address.this]

  name                           = each.value.azure_name
  loadbalancer_id                = var.load_balancer_id
  frontend_ip_configuration_name = var.frontend_name
  protocol                       = title(each.value.protocol)
  frontend_port                  = each.value.port
  backend_port                   = each.value.target_port
  backend_address_pool_ids       = [azurerm_lb_backend_address_pool.this[each.key].id]
  probe_id                       = each.value.probed ? azurerm_lb_probe.this[each.key].id : null
  load_distribution              = each.value.session_affinity == "client_ip" ? "SourceIP" : "Default"
  disable_outbound_snat          = true # Azure requires this of a frontend that an outbound rule uses.

  lifecycle {
    precondition {
      condition     = each.value.port < 65535
      error_message = "${each.value.label} has the front port 65535, and Azure's highest is 65534. Pin another number."
    }
  }
}
