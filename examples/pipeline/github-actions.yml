name: shop
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
concurrency: shop-${{ github.ref }}
defaults:
  run:
    shell: bash
    working-directory: shop
env:
  PORTPLAN_STORE: postgres://db.example.com/ports

jobs:
  terraform:
    runs-on: ubuntu-latest
    # Each has its own PGUSER and PGPASSWORD. Only production's may write, and it admits only main.
    environment: ${{ github.event_name == 'push' && 'production' || 'review' }}
    env:
      PGUSER: ${{ vars.PGUSER }}
      PGPASSWORD: ${{ secrets.PGPASSWORD }}
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false
      - run: terraform init
      - run: terraform plan -lock=${{ github.event_name == 'push' }} -out=plan
      - name: Show the ports
        run: |
          portplan=$(echo .terraform/providers/*/portplan/portplan/*/*/terraform-provider-portplan*)
          terraform show -json plan | "$portplan" diff --markdown >> "$GITHUB_STEP_SUMMARY"
      - if: github.event_name == 'push'
        run: terraform apply plan
