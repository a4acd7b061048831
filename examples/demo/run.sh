#!/bin/sh
# Builds the provider and runs both demo workspaces in a scratch folder.
# CLI=tofu picks OpenTofu where both are installed.
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
cli=${CLI:-$(command -v terraform || command -v tofu)} || {
  echo "The demo needs Terraform or OpenTofu on PATH." >&2
  exit 1
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "== Building the provider"
make --silent --directory "$demo/../.." install PLUGINS="$scratch/plugins"
cp -R "$demo/team" "$demo/load-balancer" "$scratch"

# Nothing of the user's own settings, ledger or state is read or written.
for name in $(env | sed -n -E 's/^((TF|PORTPLAN)_[A-Za-z0-9_]*)=.*/\1/p'); do
  unset "$name"
done
: >"$scratch/cli.tfrc"
export TF_CLI_CONFIG_FILE="$scratch/cli.tfrc" PORTPLAN_STORE="$scratch/portplan.db" TF_IN_AUTOMATION=1 CHECKPOINT_DISABLE=1
[ -t 1 ] || export TF_CLI_ARGS=-no-color

for workspace in team load-balancer; do
  "$cli" -chdir="$scratch/$workspace" init -plugin-dir="$scratch/plugins" >/dev/null
done

printf '\n== The plan already has the ports, and a for_each over them\n'
"$cli" -chdir="$scratch/team" plan -out=plan

printf '\n== The apply keeps them\n'
"$cli" -chdir="$scratch/team" apply plan

printf '\n== Another workspace reads them through a data source\n'
"$cli" -chdir="$scratch/load-balancer" apply -auto-approve >/dev/null
"$cli" -chdir="$scratch/load-balancer" output
