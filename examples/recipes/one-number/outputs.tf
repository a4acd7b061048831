output "listeners" {
  value = portplan_service.ftp.listeners
}
