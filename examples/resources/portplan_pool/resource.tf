resource "portplan_pool" "edge" {
  name  = "edge"
  ports = "80,443,10000-19999"

  # Only for those who ask by number.
  static = "80,443"

  # In use by something that portplan does not know of.
  exclude = "10250-10259"

  # Only for those with roles = ["payments"].
  roles = { payments = "19000-19999" }

  # What the balancer in front of it needs.
  protocols       = ["tcp"]
  required_labels = ["balancer"]

  teams = {
    payments = { workspaces = ["infra/payments*"], roles = ["payments"], names = ["payments/*"], max_ports = 50 }
    others   = { workspaces = ["*"], max_ports_per_workspace = 20 }
  }
}
