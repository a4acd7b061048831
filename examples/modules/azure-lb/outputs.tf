output "rule_ids" {
  description = "Protocol and front port, such as \"tcp/80\", to the ID of its rule."
  value       = { for key, rule in azurerm_lb_rule.this : key => rule.id }
}
