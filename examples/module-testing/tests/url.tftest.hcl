run "pool" {
  module {
    source = "./tests/pool"
  }
}

run "url_is_known_in_the_plan" {
  command = plan

  variables {
    pool = run.pool.name
  }

  assert {
    condition     = output.url == "http://localhost:31000"
    error_message = "The URL does not have the app's host port."
  }
}
