#!/bin/sh
# Rehearses a pipeline in a scratch folder: a pull request's read-only plan in
# one clone, and a merge's plan and apply in another.
# Run `make install` first. CLI=tofu picks OpenTofu.
# Root may write to any file, so its plan is not read-only.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
cli=${CLI:-terraform}
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
cd "$scratch"

# A file stands in for the shared store, and another for the state's backend.
unset PORTPLAN_REPAIR PORTPLAN_WORKSPACE TF_WORKSPACE TF_DATA_DIR GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export PORTPLAN_STORE="$scratch/store/portplan.db" TF_IN_AUTOMATION=1
mkdir store infra infra/platform infra/shop
for workspace in platform shop; do
  cp "$example/$workspace/main.tf" "infra/$workspace"
  printf 'terraform {\n  backend "local" { path = "../../%s.tfstate" }\n}\n' "$workspace" >"infra/$workspace/backend.tf"
done
git -C infra init --quiet
git -C infra add .
git -C infra -c user.name=example -c user.email=example@example.com -c commit.gpgsign=false commit --quiet --message "Add the shop"

"$cli" -chdir=infra/platform init >/dev/null
"$cli" -chdir=infra/platform apply -auto-approve >/dev/null

# plan_in RUNNER FLAG plans in a new clone, and shows its ports. The provider is the command too.
plan_in() {
  git clone --quiet infra "$1"
  "$cli" -chdir="$1/shop" init >/dev/null
  "$cli" -chdir="$1/shop" plan "$2" -out=plan
  printf '\n'
  "$cli" -chdir="$1/shop" show -json plan | "$1"/shop/.terraform/providers/*/portplan/portplan/*/*/terraform-provider-portplan* diff
}

printf '== The pull request may only read the ledger, and shows the port\n'
chmod -R a-w store
plan_in review -lock=false

printf '\n== The merge may write, so its plan holds the port until the apply\n'
chmod -R u+w store
plan_in merge -lock=true
"$cli" -chdir=merge/shop apply plan
