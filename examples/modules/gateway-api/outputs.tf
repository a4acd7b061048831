output "listeners" {
  description = "Protocol and front port, such as \"tcp/80\", to the name of the Gateway's listener."
  value       = { for key, route in local.routes : key => route.listener }
}
