name: Explore

# The tests that gate a change have fixed seeds. This draws new ones.
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  explore:
    runs-on: ubuntu-latest
    timeout-minutes: 130
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make explore
        env:
          # This job installs no servers or browser, so the tests that need one skip.
          CI: "false"
