package acceptance_test

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func (s site) git(args ...string) {
	s.t.Helper()
	git := exec.Command(testbed.Program(s.t, "git"), args...)
	git.Dir = s.Dir
	git.Env = []string{} // A hook's GIT_DIR would lead to this project's own repository.
	if output, err := git.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", git, err, output)
	}
}

// clone returns a site in the folder teams/shop of a new git repository. Nothing
// ever contacts its remote.
func (l lab) clone(remote string, blocks ...string) site {
	l.Helper()
	s := site{testbed.NewWorkspace(l.T, l.cli, l.ledger...), l.T}
	s.git("init")
	s.git("remote", "add", "origin", remote)
	s.Dir = filepath.Join(s.Dir, "teams", "shop")
	return s.set(blocks...)
}

// expectWorkspaces checks where each claim of the pool "nodes" was last applied from.
func (l lab) expectWorkspaces(want ...string) {
	l.Helper()
	var got []string
	for _, allocation := range l.snapshot("nodes").Allocations {
		got = append(got, allocation.Claim.Workspace)
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		l.Errorf("the claims are from %q, want %q", got, want)
	}
}

var workspaces = scenarios{
	"the default name is the same in every clone, and has no credential": func(l lab) {
		config := poolBlock("100-109") + appBlock("web", "http = {}", ownPool, createFirst)
		planner := l.clone("https://x-access-token:"+testbed.Secret+"@git.invalid/acme/infra.git", config)
		before := planner.apply()
		l.expectWorkspaces("infra/teams/shop")

		// Only the workspace that planned this replacement may apply it.
		planner.save("-replace=portplan_app.web")
		applier := l.clone("git@git.invalid:acme/infra", config)
		for _, file := range []string{"saved", stateFile} {
			applier.Write(file, string(planner.read(file)))
		}
		applier.lacks(applier.Must("apply", "saved"), "Warning")
		applier.expect(applier.applied(), before)

		applier.set(appBlock("staging", "http = { host_port = 109 }", sharedPool)).with("TF_WORKSPACE=staging").Apply()
		l.expectWorkspaces("infra/teams/shop", "infra/teams/shop:staging")
	},

	"the argument wins over the variables, and a change from elsewhere warns": func(l lab) {
		config := func(tier string) string {
			return poolBlock("100") + appBlock("web", "http = {}", ownPool, `labels = { tier = "`+tier+`" }`)
		}
		s := l.site(config("a")).with("TFC_WORKSPACE_SLUG=acme/shop")
		s.Apply()
		l.expectWorkspaces("acme/shop")

		s = s.named("from-variable")
		s.Expect(s.set(config("b")).Must("plan"), `last applied from workspace "acme/shop", and this is "from-variable"`)
		s.set(config("b"), `provider "portplan" { workspace = "from-argument" }`, `
			data "portplan_pool" "nodes" {
			  name       = "nodes"
			  depends_on = [portplan_app.web]
			}
			output "workspace" { value = data.portplan_pool.nodes.allocations[0].workspace }`)
		s.Expect(s.Apply(), `workspace = "from-argument"`)
	},

	"a data source sees what another alias has just applied": func(l lab) {
		// The default provider loads the pool, to widen it, before the alias adds the service.
		s := l.platform("100-109").set(poolBlock("100-119"), `provider "portplan" { alias = "team" }`,
			serviceBlock("web", "http = {}", ownPool, "provider = portplan.team"), `
			data "portplan_services" "all" {
			  pool       = "nodes"
			  depends_on = [portplan_service.web]
			}
			output "listeners" { value = join(",", keys(data.portplan_services.all.services)) }`)
		s.Expect(s.Apply(), `listeners = "web"`)
	},

	"a new default file on a CI runner warns once that it will be lost": func(l lab) {
		const warning = "Ledger will be thrown away"
		l.ledger = nil
		s := l.site(poolBlock("100-109"), many("team", 3, ownPool)).with("CI=true")
		s.lacks(s.with("PORTPLAN_STORE=chosen.db").Must("plan"), warning)
		result := s.Must("plan")
		s.Expect(result, warning, "postgres://, consul://, s3://")
		s.lacks(result, "similar warning")
	},
}
