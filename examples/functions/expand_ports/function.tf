output "ports" {
  # [80, 8000, 8001, 8002]
  value = provider::portplan::expand_ports("8000-8002, 80")
}
