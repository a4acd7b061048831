package acceptance_test

import (
	"os"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestRecoveryMistakes covers P7 and P10 where people slip: they give a repair the
// wrong state, or a state the wrong store. The rules are the same on every store and CLI.
func TestRecoveryMistakes(t *testing.T) {
	t.Parallel()
	store := testbed.StartStore(t, "sqlite")
	wrongRepairs.run(t, testbed.Terraform, store)
	strayStates.run(t, testbed.OpenTofu, store)
}

// rebuildFromState runs terraform state pull | portplan rebuild -.
func (s site) rebuildFromState() testbed.Result {
	s.t.Helper()
	result := s.PipeToPortplan(s.PullState(), "rebuild", "-")
	if !result.OK {
		s.t.Fatalf("the rebuild failed:\n%s", result.Output)
	}
	return result
}

// file returns the path of a lab's SQLite ledger.
func (l lab) file() string { return strings.TrimPrefix(l.ledger[0], "PORTPLAN_STORE=") }

// cloned returns the lab with a copy of its SQLite ledger at another address.
func (l lab) cloned() lab {
	l.Helper()
	clone := l.emptied()
	content, err := os.ReadFile(l.file())
	if err == nil {
		err = os.WriteFile(clone.file(), content, 0o600)
	}
	if err != nil {
		l.Fatal(err)
	}
	return clone
}

func pinnedApp(name, port string) string {
	return appBlock(name, "http = { host_port = "+port+" }", sharedPool)
}

var wrongRepairs = scenarios{
	"staging's state takes no claim from production": func(l lab) {
		pool := poolBlock("100-109", lowest)
		staging := l.emptied().siteNamed("shop", pool, appBlock("web", "http = { host_port = 105 }", ownPool))
		staging.Apply()
		production := l.siteNamed("shop", pool, appBlock("web", "http = {}", ownPool))
		production.Apply()
		production.Write("staging.json", staging.PullState())

		production.runs(2, "rebuild staging.json", "State is of another ledger", `Pool "nodes" is unchanged`)
		l.expectOwners("nodes", map[int]string{100: "web"})

		// Even by force it only adds, and the log shows what.
		production.runs(0, "rebuild staging.json --force")
		production.runs(0, "log nodes", "restored app/web +105/tcp")
		production.runs(2, "reopen nodes", "No rebuilt state has", "app/web")
		production.rebuildFromState()
		production.runs(0, "reopen nodes")
		l.expectOwners("nodes", map[int]string{100: "web", 105: "web"})
	},

	"each of two aliases is rebuilt into its own store": func(l lab) {
		other := l.emptied()
		s := l.siteNamed("shop", poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool),
			block(`provider "portplan"`, []string{`alias = "other"`, `store = "` + other.file() + `"`}),
			block(`resource "portplan_pool" "other"`, []string{"provider = portplan.other", `name = "nodes"`, `ports = "200"`}),
			appBlock("api", "http = {}", "provider = portplan.other", "pool = portplan_pool.other.name"))
		s.Apply()
		s.with(l.emptied().ledger...).runs(2, "rebuild "+stateFile, "State has two ledgers")

		if err := os.Remove(l.file()); err != nil {
			l.Fatal(err)
		}
		for _, each := range []lab{l, other} {
			s.with(each.ledger...).runs(0, "rebuild "+stateFile, "Left out 2 resources")
			s.with(each.ledger...).runs(0, "reopen nodes")
		}
		l.expectOwners("nodes", map[int]string{100: "web"})
		other.expectOwners("nodes", map[int]string{200: "api"})
		s.expectQuiet()
	},

	"a killed apply is resumed, and a renamed workspace takes its claims along": func(l lab) {
		platform := l.platform("100-109", lowest)
		s := l.siteNamed("shop", appBlock("web", "http = {}", sharedPool))
		before := s.apply()
		s.Must("state", "rm", "portplan_app.web")
		s.Refuses("plan", "Name is taken", "PORTPLAN_REPAIR=resume")
		s.expect(s.with("PORTPLAN_REPAIR=resume").apply(), before)

		s = s.named("store")
		s.Expect(s.ExpectNoChanges(), "PORTPLAN_REPAIR=rename")
		s.with("PORTPLAN_REPAIR=rename").Apply("-refresh-only")
		s.expectQuiet()
		l.expectWorkspaces("store")

		moved := l.emptied()
		platform.with(moved.ledger...).rebuildFromState()
		s.with(moved.ledger...).rebuildFromState()
		moved.expectWorkspaces("store")
	},

	"an older state does not stand in for the one that closed the pool": func(l lab) {
		s := l.siteNamed("shop", poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool))
		s.Apply()
		backup := l.store.BackUp(l, l.ledger)
		s.set(poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool), pinnedApp("api", "101")).Apply()
		backup.Restore(l)
		s.Expect(s.ExpectNoChanges(), behind, "terraform state pull | portplan rebuild -")

		s.runs(0, "rebuild terraform.tfstate.backup", `waits for the state of "shop"`, "A rebuild is under way")
		s.runs(2, "reopen nodes", `app "api"`, "not from a backup")
		s.runs(2, "reopen --all --force", `app "api"`, "portplan reopen nodes --force")
		s.rebuildFromState()
		s.runs(0, "reopen nodes")
		l.expectOwners("nodes", map[int]string{100: "web", 101: "api"})
	},
}

var strayStates = scenarios{
	"a trial on the default file is refused alone": func(l lab) {
		trial := l.siteNamed("trial", poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool))
		trial.with("PORTPLAN_STORE=").Apply()
		l.platform("100-109", lowest)
		trial.Expect(trial.ExpectNoChanges(), behind, "If that was a trial, destroy it with no store set")
		l.expectOwners("nodes", map[int]string{})

		trial.with("PORTPLAN_STORE=").Apply("-destroy")
		trial.set(pinnedApp("web", "100")).Apply()
		l.expectOwners("nodes", map[int]string{100: "web"})
	},

	"a run that forgets the store, and repairs the default file, closes nothing": func(l lab) {
		s := l.siteNamed("shop", poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool))
		s.Apply()
		forgetful := s.with("PORTPLAN_STORE=")
		forgetful.Expect(forgetful.ExpectNoChanges(), behind, "This run names no store")

		forgetful.with(rebuild).Must("plan", "-refresh-only")
		forgetful.with(done).Must("plan", "-refresh-only")
		forgetful.Apply()
		s.expectQuiet()
		l.expectOwners("nodes", map[int]string{100: "web"})
	},

	"a state that outlives its ledger closes the next one once": func(l lab) {
		l.platform("100-109", lowest)
		survivor := l.siteNamed("survivor", pinnedApp("old", "100"))
		survivor.Apply()
		if err := os.Remove(l.file()); err != nil {
			l.Fatal(err)
		}
		l.platform("100-109", lowest)
		l.expectToCloseOnce(survivor, "survivor", "portplan reopen nodes --force")
		l.expectOwners("nodes", map[int]string{})

		// The survivor's port is given last, and a real loss still closes the pool.
		backup := l.store.BackUp(l, l.ledger)
		shop := l.siteNamed("shop", appBlock("web", "http = {}", sharedPool))
		shop.expect(shop.apply(), numbers{"web.http": 101})
		backup.Restore(l)
		shop.ExpectNoChanges()
		l.expectClosedBy("shop")
	},

	"a state of a clone closes the original once, and overwrites nothing": func(l lab) {
		l.platform("100-109", lowest)
		production := l.siteNamed("shop", pinnedApp("web", "100"))
		production.Apply()
		staging := l.cloned().siteNamed("staging", pinnedApp("web", "105"), pinnedApp("api", "106"))
		staging.Write(stateFile, string(production.read(stateFile)))
		staging.Apply()

		astray := staging.with(l.ledger...)
		astray.runs(2, "rebuild "+stateFile, "State may be of a copy of the ledger")
		l.expectToCloseOnce(astray, "staging", "portplan reopen nodes --force")

		// Its destroy frees nothing here. -state-out keeps the state for the next step.
		astray.Must("destroy", "-auto-approve", "-state-out=destroyed")
		production.expectQuiet()
		l.expectOwners("nodes", map[int]string{100: "web"})

		astray.with(rebuild).Refuses("plan -refresh-only", "State may be of a copy of the ledger")
		production.runs(0, "who 100", "app/web http")
	},

	"a workspace that was released in a move does not close the new store twice": func(l lab) {
		c := newCompany(l)
		c.shop.Apply()
		c.platform.Apply()

		c = c.on(l.emptied())
		c.platform.Expect(c.platform.rebuildFromState(), `waits for the state of "shop"`)
		c.platform.runs(0, "release nodes --workspace shop --yes")
		c.platform.runs(0, "reopen nodes")
		c.expectToCloseOnce(c.shop, "shop", `state has service "web"`)
		c.expectOwners("nodes", map[int]string{})
	},
}

// expectToCloseOnce plans a stray state, reopens the pool by force, and plans it again.
func (l lab) expectToCloseOnce(stray site, workspace, phrase string) {
	l.Helper()
	stray.Expect(stray.ExpectNoChanges(), behind, phrase)
	l.expectClosedBy(workspace)
	stray.runs(0, "reopen nodes --force")
	stray.Expect(stray.ExpectNoChanges(), behind, "The pool was reopened without it")
}
