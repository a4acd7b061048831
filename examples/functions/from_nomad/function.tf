locals {
  job = <<-HCL
    variable "admin_port" {}

    job "shop" {
      group "web" {
        network {
          port "admin" { static = var.admin_port }
        }
      }
    }
  HCL

  nomad = provider::portplan::from_nomad(local.job, { admin_port = 9000 })
}

# { admin = { host_port = "9000", protocol = "tcp,udp" } }
output "ports" {
  value = local.nomad.apps["shop/web"].ports
}
