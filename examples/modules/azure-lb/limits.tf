locals {
  # Backends that two rules would share. Names show most of them in a plan that knows no addresses.
  shared_backends = {
    for field in ["name", "address"] : field => [
      for backend, labels in { for member in local.members : "${member.protocol} port ${member.port} of ${member[field]}" => local.rules[member.rule].label... } :
      "${join(" and ", labels)} forward to ${backend}." if length(labels) > 1
    ]
  }
  one_rule_advice = "Azure takes one rule for a backend's address, port and protocol. Keep one of the services, or give the app a port for each."

  busy_addresses = [for name, rules in { for member in local.members : member.name => member.rule... } : name if length(rules) > 300]
  large_pools    = [for rule in local.rules : rule.label if length(rule.targets) > 5000]
}

# A backend can leave one rule and join another in the same apply. Terraform
# updates this after it destroys rules and addresses and before it creates any,
# so that Azure never sees both.
resource "terraform_data" "members" {
  input = sha256(jsonencode([keys(local.rules), keys(local.members)]))

  lifecycle {
    precondition {
      condition     = length(local.shared_backends.name) == 0
      error_message = join(" ", concat(local.shared_backends.name, [local.one_rule_advice]))
    }

    precondition {
      condition     = length(local.shared_backends.address) == 0 || length(local.shared_backends.name) > 0
      error_message = join(" ", concat(local.shared_backends.address, [local.one_rule_advice]))
    }

    precondition {
      condition     = length(local.rules) <= 1500 && length(local.members) <= 10000
      error_message = "The services need ${length(local.rules)} rules with ${length(local.members)} backends in all. Azure takes 1500 rules on a load balancer, and 10000 backends on a frontend. Share them among several, with a selector."
    }

    precondition {
      condition     = length(local.busy_addresses) == 0
      error_message = "More than 300 rules forward to ${join(" and ", local.busy_addresses)}, which is Azure's limit for a network interface. Use smaller blocks, or spread the apps over more machines."
    }

    precondition {
      condition     = length(local.large_pools) == 0
      error_message = "${join(" and ", local.large_pools)} has more than 5000 addresses, which is Azure's limit for a backend pool. Split the service."
    }
  }
}
