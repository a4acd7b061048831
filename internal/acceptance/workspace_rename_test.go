package acceptance_test

import (
	"path/filepath"
	"strings"
)

const (
	rename         = "PORTPLAN_REPAIR=rename"
	otherWorkspace = "Claim was last applied under another workspace name"
)

func (s site) moveState(address string, to site) {
	s.t.Helper()
	s.Must("state", "mv", "-state-out="+filepath.Join(to.Dir, stateFile), address, address)
}

var renamedWorkspaces = scenarios{
	"a dead name frees no port that a renamed, split or copied state has": func(l lab) {
		ann := l.operator()
		l.platform("100-109", lowest)
		service := func(name, port string) string { return serviceBlock(name, "http = { port = "+port+" }", sharedPool) }
		web, api, db := service("web", "100"), service("api", "101"), service("db", "102")
		old := l.site(web, api, db, service("lost", "103")).named("old")
		old.Apply()
		old.Must("state", "rm", "portplan_service.lost")
		split := l.site(db).named("split")
		old.moveState("portplan_service.db", split)
		renamed := old.set(web, api).named("new")

		for _, s := range []site{renamed, split} {
			result := s.ExpectNoChanges()
			s.Expect(result, otherWorkspace, rename)
			if strings.Count(result.Output, "Warning:") != 1 || result.Says("similar warning") {
				l.Errorf("want one warning:\n%s", result.Output)
			}
		}
		ann.runs(0, "release nodes --workspace old --yes", "Freed 1 claim", "new is outside --workspace", "split is outside --workspace")
		live := map[int]string{100: "web", 101: "api", 102: "db"}
		l.expectOwners("nodes", live)

		state := string(renamed.read(stateFile))
		renamed.lacks(renamed.with(rename).ExpectNoChanges(), "Warning")
		l.expectWorkspaces("new", "new", "old")
		renamed.expectQuiet()

		// Someone tries a copy of the state, and later clears up after it.
		trial := l.site(web, api).named("trial")
		trial.Write(stateFile, state)
		trial.Expect(trial.Must("plan", "-destroy"), otherWorkspace)
		ann.runs(0, "release nodes --workspace trial --yes", "Spared 2 claims")
		l.expectOwners("nodes", live)
		l.expectWorkspaces("new", "new", "old")

		// Its name protects nothing once the true workspace has dropped it.
		renamed.with(rename).ExpectNoChanges()
		ann.runs(0, "release nodes --workspace new --yes", "Freed 2 claims")
		l.expectOwners("nodes", map[int]string{102: "db"})
	},

	"Spacelift and Scalr name the workspace": func(l lab) {
		s := l.site(poolBlock("100"), appBlock("web", "http = {}", ownPool))
		s.with("TF_VAR_spacelift_stack_id=shop-production").Apply()
		l.expectWorkspaces("shop-production")
		s.with("SCALR_ENVIRONMENT_NAME=production", "SCALR_WORKSPACE_NAME=shop", rename).ExpectNoChanges()
		l.expectWorkspaces("production/shop")
	},
}
