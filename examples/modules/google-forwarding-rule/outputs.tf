output "port_ranges" {
  description = "Protocol to the ranges that are forwarded, for a firewall rule."
  value       = { for rule in google_compute_forwarding_rule.this : rule.ip_protocol => rule.port_range... }
}
