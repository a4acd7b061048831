mock_provider "portplan" {
  source = "."
}

run "url_has_the_front_port" {
  assert {
    condition     = output.url == "http://example.com:10000"
    error_message = "The URL does not have the service's port."
  }
}
