output "listener_ids" {
  description = "Protocol and front port, such as \"TCP 80\", to the ID of its listener."
  value       = { for key, listener in openstack_lb_listener_v2.this : key => listener.id }
}
