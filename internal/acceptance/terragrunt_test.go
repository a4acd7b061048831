package acceptance_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// unitConfig takes a module's repository and folder. State is in the unit's own folder.
const unitConfig = `
terraform { source = "git::file://%s//%s" }
inputs = { name = basename(get_terragrunt_dir()) }
remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
  generate = { path = "backend.tf", if_exists = "overwrite" }
}`

// terragruntUnits returns a site for each unit of a repository named live, whose commands go to
// Terragrunt. All take their modules from one other repository.
func (l lab) terragruntUnits() (platform, shop, blog site) {
	l.Helper()
	modules := site{testbed.NewWorkspace(l.T, l.cli), l.T}
	const variable = `variable "name" { type = string }` + "\n"
	modules.Write("pool/main.tf", testbed.Header+variable+poolBlock("100-109", lowest))
	modules.Write("app/main.tf", testbed.Header+variable+appBlock("this", "http = {}", sharedPool, "name = var.name"))
	modules.git("init")
	modules.git("add", ".")
	modules.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Add modules")

	live := site{testbed.NewWorkspace(l.T, "terragrunt", l.ledger...), l.T}.
		with("TG_TF_PATH="+testbed.Program(l, string(l.cli)), "TG_NON_INTERACTIVE=true", "TG_TF_FORWARD_STDOUT=true",
			"TG_NO_AUTO_PROVIDER_CACHE_DIR=true", "HOME="+l.TempDir(), "XDG_CACHE_HOME="+l.TempDir())
	live.git("init")
	live.git("remote", "add", "origin", "git@git.invalid:acme/live.git")
	unit := func(name, module string) site {
		s := live.with()
		s.Dir = filepath.Join(live.Dir, "prod", name)
		s.Write("terragrunt.hcl", fmt.Sprintf(unitConfig, modules.Dir, module))
		return s
	}
	return unit("platform", "pool"), unit("shop", "app"), unit("blog", "app")
}

func TestTerragruntUnitsWithOneSourceAreToldApart(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		l := sqliteLab(t, cli)
		platform, shop, blog := l.terragruntUnits()
		// The pool's state learns of the other units when it is next applied.
		for _, unit := range []site{platform, shop, blog, platform} {
			unit.Apply()
		}
		l.expectWorkspaces("live/prod/shop", "live/prod/blog")

		l = l.emptied()
		ann := l.operator()
		ann.MustPortplan("rebuild", filepath.Join(platform.Dir, stateFile), filepath.Join(blog.Dir, stateFile))
		ann.runs(2, "reopen nodes", `has not seen the state of workspace "live/prod/shop"`)
		l.site(appBlock("new", "http = {}", sharedPool)).Refuses("plan", "gives no new numbers")

		shop.with(l.ledger...).with(rebuild).Must("plan", "-refresh-only")
		ann.runs(0, "reopen nodes")
		l.expectOwners("nodes", map[int]string{100: "shop", 101: "blog"})
	})
}
