locals {
  marathon = provider::portplan::from_marathon(<<-JSON
    {
      "id": "/shop/web",
      "networks": [{ "mode": "container/bridge" }],
      "container": { "portMappings": [{ "name": "http", "containerPort": 8080 }] }
    }
  JSON
  )
}

# { http = { container_port = "8080", host_port = "0", protocol = "tcp" } }
output "ports" {
  value = local.marathon.apps["shop/web"].ports
}
