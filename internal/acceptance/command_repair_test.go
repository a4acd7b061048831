package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestAnOperatorsFiveQuestions(t *testing.T) {
	t.Parallel()
	testbed.EachStore(t, func(t *testing.T, store *testbed.Store) {
		l := lab{T: t, cli: testbed.Terraform, store: store, ledger: store.NewLedger(t)}
		if store.Name == "consul" || store.Name == "sqlite" {
			l.cli = testbed.OpenTofu
		}
		ann := l.operator()
		reader := site{store.ReadOnly(ann.Workspace), t}
		platform := l.siteNamed("platform", poolBlock("31000-31019", lowest, `static = "31018"`, `exclude = "31019"`))
		platform.Apply()
		shop := l.siteNamed("shop", appBlock("web", "http = {}", sharedPool, `addresses = ["10.0.0.5"]`))
		shop.Apply()
		preview := l.siteNamed("preview", appBlock("trial", "http = { size = 2 }", sharedPool))
		preview.Apply()
		preview.set(appBlock("trial", "http = { size = 2 }", sharedPool), appBlock("idea", "http = {}", sharedPool)).Must("plan")

		// Who has this port?
		var answers []struct {
			Pool, Use string
			Claims    []struct {
				Name, Workspace string
				Addresses       []string
				Since           time.Time
			}
		}
		reader.reads(&answers, 0, "who 31000")
		if c := answers[0].Claims[0]; fmt.Sprint(answers[0].Pool, c.Addresses, c.Name) != "nodes[10.0.0.5]web" || c.Workspace != "shop" || time.Since(c.Since) > time.Hour {
			t.Errorf("who says %+v", answers)
		}
		reader.runs(0, "who 31002 --pool nodes", "app/trial http 31001-31002/tcp all preview")
		reader.runs(0, "who 31003", "held by a plan", "app/idea")
		reader.runs(0, "who 80", "Port 80 is in no pool.")

		// How full is this pool, and what do abandoned plans hold?
		reader.runs(0, "pools", "nodes 31000-31019 3 1 15 15% open")
		reader.runs(0, "status nodes", "3 claimed, 15 available, 1 static, 1 excluded; 1 held by plans.", "preview 1 2 shop 1 1", "UNTIL preview 1 31003")
		reader.runs(0, "check nodes", "has no faults")
		reader.runs(0, "report", "<!doctype html>", `"name":"trial"`)

		// Free a deleted workspace's ports.
		reader.runs(0, "release nodes --workspace preview", "app/trial 31001-31002", "would free 1 claim with 2 ports")
		reader.runs(2, "release nodes --workspace preview --yes", "write access was denied")
		ann.runs(2, "release nodes app/trial app/typo --yes", `no app "typo"`)
		ann.runs(0, "release nodes --workspace preview --yes", "Freed 1 claim with 2 ports")
		reader.runs(0, "who 31001", "is free", "app/trial, of workspace preview, had it until", "when ann freed it")

		// What changed last week?
		reader.runs(0, "log nodes --since 7d", "shop claimed app/web +31000/tcp; on 10.0.0.5", "ann released app/trial -31001-31002/tcp; from workspace preview")
		var history struct{ Events []struct{ Action string } }
		reader.reads(&history, 0, "log nodes --port 31002")
		if got := fmt.Sprint(history.Events); got != "[{claimed} {released}]" {
			t.Errorf("the history of a port is %s", got)
		}

		// The database was restored last night.
		backup := store.BackUp(t, l.ledger)
		before := shop.set(appBlock("web", "http = {}, admin = {}", sharedPool, `addresses = ["10.0.0.5"]`)).apply()
		backup.Restore(t)
		if store.NoticesRestore {
			reader.runs(1, "check nodes", "is CLOSED", "It was closed because")
		}
		ann.Expect(ann.PipeToPortplan(shop.PullState(), "rebuild", "-"), "1 restored", `waits for the state of "platform"`)
		for _, line := range []string{"pools", "status nodes", "who 31000", "who 80", "log nodes", "release nodes --workspace shop"} {
			reader.runs(0, line, "is CLOSED")
		}
		ann.runs(2, "release nodes app/web --yes", "Claim is in use")
		for _, line := range []string{"pools", "status nodes", "who 31000", "log nodes", "report"} {
			reader.runs(0, line+" --json", `"closed": true`)
		}
		reader.runs(1, "check nodes", "is CLOSED")
		ann.runs(2, "reopen nodes", `workspace "platform"`)
		ann.Write("platform.tfstate", platform.PullState())
		ann.runs(0, "rebuild platform.tfstate", "1 already there")
		ann.runs(0, "reopen nodes", `Pool "nodes" is open, with 2 claimed ports.`)
		reader.runs(0, fmt.Sprint("who ", before["web.admin"]), "app/web admin")
		shop.ExpectNoChanges()

		if store.Address != "" {
			ann.with(store.Stranger...).runs(2, "status nodes", "Cannot use the ledger")
		}
	})
}

func TestBadInputToTheCommandChangesNothing(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.OpenTofu)
	const encryption = `TF_ENCRYPTION=
key_provider "pbkdf2" "k" {
  passphrase = "correct horse battery staple"
  iterations = 200000
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
state { method = method.aes_gcm.m }`
	s := l.siteNamed("shop", poolBlock("31000-31019"), appBlock("web", "http = { host_port = 31005 }", ownPool)).with(encryption)
	s.Apply()
	ledger := strings.TrimPrefix(l.ledger[0], "PORTPLAN_STORE=")
	before, _ := os.ReadFile(ledger)
	fromPowerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s.PullState(), "\n", "\r\n"))
	s.Write("good.json", fromPowerShell)
	s.Write("shown.json", s.Must("show", "-json").Output)
	s.Write("codes.txt", "\x1b[2J")

	for line, phrase := range map[string]string{
		"status node":                                     `no pool "node". Did you mean "nodes"?`,
		"reopen node --force":                             "Pool not found",
		"release node app/web --yes":                      "Pool not found",
		"release nodes --yes":                             "needs --workspace",
		"release nodes web --yes":                         "write app/NAME",
		"release nodes --workspace shp --yes":             `Did you mean "shop"?`,
		"who 65536":                                       "is not a port",
		"who 31000 --address h1,h2":                       "Give each address alone",
		"status nodes --address 10.0.0.1:80":              "Give each address alone",
		"check nodes --against codes.txt --address [::1]": "Give each address alone",
		"who":                                 "who needs a PORT",
		"stats nodes":                         "Did you mean this? status",
		"log nodes --since yesterday":         "--since is",
		"check nodes --against codes.txt":     "Cannot read what is in use",
		"check nodes --against -":             "standard input lists nothing",
		"rebuild good.json terraform.tfstate": "terraform.tfstate is encrypted",
		"rebuild good.json shown.json":        "show -json",
		"rebuild good.json main.tf":           "main.tf is not a whole state",
		"rebuild good.json \x1b[2J":           "no such file",
		"pools --store new.db":                "There is no pool in",
		"reopen nodes --store new.db":         "no pools at all",
		"rebuild main.tf --store new.db":      "Nothing has changed",

		"status postgres://ann:" + testbed.Secret + "@db/ports":                    "put --store before it",
		"status ann:" + testbed.Secret + "@db/ports":                               "put --store before it",
		"pools postgres://ann:" + testbed.Secret + "@db/ports":                     "takes 0 arguments",
		"pools -store=postgres://ann:" + testbed.Secret + "@db/ports":              "unknown shorthand flag",
		"rebuild postgres://db/ports?password=" + testbed.Secret:                   "postgres://(argument 2)",
		"postgres://ann:" + testbed.Secret + "@db/ports":                           "unknown command",
		"log nodes --since --store=postgres://ann:" + testbed.Secret + "@db/ports": "--since is",
		"pools --store postgre://ann:" + testbed.Secret + "@db/ports":              "Invalid store",
	} {
		s.runs(2, line, phrase)
	}
	unset := s.with("PORTPLAN_STORE=")
	unset.runs(2, "rebuild good.json", "give --store portplan.db")
	if after, _ := os.ReadFile(ledger); !slices.Equal(before, after) || s.has("new.db") || s.has("portplan.db") {
		t.Error("a command that failed changed a ledger, or made one")
	}

	// The same state, saved by PowerShell, makes a whole ledger in the default place.
	unset.runs(0, "rebuild good.json --store portplan.db", "2 restored")
	unset.runs(0, "reopen nodes")
	unset.ExpectNoChanges()
	unset.set(poolBlock("31000-31019"), appBlock("web", "http = { host_port = 31005 }", ownPool), `
data "portplan_app" "web" {
  pool = "nodes"
  name = "web"
}
output "same" { value = data.portplan_app.web.mappings == portplan_app.web.mappings }`)
	unset.Expect(unset.Apply(), "same = true")

	// A program that another provider starts inherits Terraform's cookie.
	s.with("TF_PLUGIN_MAGIC_COOKIE=inherited").runs(0, "--version", "portplan version")
	s.runs(0, "", "Commands that only read")
	s.runs(0, "__complete status n", "nodes")
}

func TestTheCommandUnderstandsAddresses(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.Terraform)
	on := func(name, address, ports string) string {
		return appBlock(name, ports, ownPool, fmt.Sprintf("addresses = [%q]", address))
	}
	pool := poolBlock("5430-5439", `unique_per = ["address"]`)
	s := l.siteNamed("data", pool, on("one", "10.0.0.1", "sql = { host_port = 5432 }, admin = {}"), on("two", "DB-2", "sql = { host_port = 5432 }"))
	s.Apply()
	s.runs(0, "who 5432", "app/one sql 5432/tcp 10.0.0.1", "app/two sql 5432/tcp db-2")
	if result := s.runs(0, "who 5432 --address Db-2", "app/two"); result.Says("app/one") {
		t.Errorf("who names an owner on another address:\n%s", result.Output)
	}
	s.runs(0, "who 5432 --address 10.0.0.3", "port 5432 on 10.0.0.3 is free")
	s.runs(0, "status nodes", "2 claimed, 8 available", "10.0.0.1 1 2 db-2 1 1")
	s.runs(0, "status nodes --address db-2", "10% full on db-2", "1 claimed, 9 available")
	s.Write("sockets", "tcp LISTEN 0 128 0.0.0.0:5432 0.0.0.0:*\n")
	s.runs(0, "check nodes --against sockets", "The input names no host")
	s.runs(0, "check nodes --against sockets --address db-2")
	s.runs(1, "check nodes --against sockets --address 10.0.0.3", "port 5432/tcp is in use by socket on 0.0.0.0 (10.0.0.3)")

	// Only a rebuild can record two owners: here, of a state from another ledger.
	stray := l.siteNamed("stray", pool, on("three", "db-2", "sql = { host_port = 5432 }")).with("PORTPLAN_STORE=" + filepath.Join(t.TempDir(), "other.db"))
	stray.Apply()
	s.Expect(s.PipeToPortplan(stray.PullState(), "rebuild", "-", "--force"), "both have port 5432 on db-2")
	s.runs(0, "reopen nodes --force", "No state has shown these claims", "app/one")
	s.runs(1, "check nodes", "1 fault", "Two owners", "workspaces stray and data")
	s.runs(0, "release nodes app/three --yes")
	s.runs(0, "check nodes")
}

// A rebuild closes the pool, so an apply beside it may fail. Whatever it has put
// in state must be in the ledger, and it must finish once the pool is open.
func TestReleaseAndRebuildBesideRunningApplies(t *testing.T) {
	t.Parallel()
	const each = 30
	l := sqliteLab(t, testbed.Terraform)
	team := func(name string) site {
		return l.siteNamed(name, appBlock(name, "http = {}", sharedPool, fmt.Sprint("count = ", each), `name = "`+name+`-${count.index}"`))
	}
	ann, platform, deleted := l.operator(), l.siteNamed("platform", poolBlock("31000-31199", lowest)), team("deleted")
	platform.Apply()
	deleted.Apply()
	ann.Write("platform.tfstate", platform.PullState())

	teams := []site{team("a"), team("b")}
	var applies sync.WaitGroup
	for _, s := range teams {
		s.Must("plan", "-out=saved")
	}
	for _, s := range teams {
		applies.Go(func() {
			if result := s.Run("apply", "-parallelism=1", "saved"); !result.OK && !result.Says("portplan reopen nodes") {
				t.Errorf("an apply failed for another reason than a closed pool:\n%s", result.Output)
			}
		})
	}
	defer applies.Wait()
	for deadline := time.Now().Add(time.Minute); !ann.Portplan("log", "nodes", "--workspace=a").Says("claimed") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	ann.runs(0, "release nodes --workspace deleted --yes", fmt.Sprint("Freed ", each))
	ann.runs(0, "rebuild platform.tfstate")
	ann.runs(0, "reopen nodes --force")
	applies.Wait()

	inState := map[int]string{}
	for _, s := range teams {
		for address, port := range s.apply() {
			inState[port] = strings.NewReplacer("[", "-", "].http", "").Replace(address)
		}
	}
	if len(inState) != 2*each {
		t.Errorf("the states have %d distinct ports, want %d", len(inState), 2*each)
	}
	l.expectClaimed(inState)
}
