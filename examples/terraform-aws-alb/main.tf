locals {
  routes = provider::portplan::routes(data.portplan_services.edge.services, { protocols = ["tcp"] })
}

module "nlb" {
  source  = "terraform-aws-modules/alb/aws"
  version = "~> 10.0"

  load_balancer_type    = "network"
  vpc_id                = var.vpc_id
  subnets               = var.subnets
  security_groups       = var.security_groups
  create_security_group = false

  listeners     = { for key, route in local.routes : key => { port = route.port, protocol = "TCP", forward = { target_group_key = key } } }
  target_groups = { for key, route in local.routes : key => { port = route.port, protocol = "TCP", target_type = "ip", create_attachment = false } }
  additional_target_group_attachments = merge([for key, route in local.routes : {
    for id, target in route.targets : "${key} ${id}" => { target_group_key = key, target_id = target.address, port = target.port }
  }]...)
}
