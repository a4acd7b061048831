resource "portplan_pool" "edge" {
  name  = "edge"
  ports = "80,443,10000-19999"

  # Only for those who ask by number.
  static = "80,443"

  # In use by something that portplan does not know of.
  exclude = "10250-10259"

  # Only for those with roles = ["payments"].
  roles = { payments = "19000-19999" }
}
