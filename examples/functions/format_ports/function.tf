output "text" {
  # "80,8000-8002"
  value = provider::portplan::format_ports([8001, 80, 8000, 8002])
}
