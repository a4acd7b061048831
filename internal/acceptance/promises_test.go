package acceptance_test

import (
	"maps"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestPromises runs every promise with Terraform on each store, and with OpenTofu
// on the default one. Azure and Google share most of their code with S3, so they
// run only the promises that depend on the server.
func TestPromises(t *testing.T) {
	t.Parallel()
	testbed.EachStore(t, func(t *testing.T, store *testbed.Store) {
		clis := []testbed.CLI{testbed.Terraform}
		if store.Name == "sqlite" {
			clis = append(clis, testbed.OpenTofu)
		}
		promises := map[string]scenarios{"P1 read-only": forecast, "P3 unique": unique, "P7 restores": restores, "P8 crashes": crashes}
		if store.Name != "azblob" && store.Name != "gs" {
			maps.Copy(promises, map[string]scenarios{
				"P1 known": known, "P2 kept": kept, "P4 stable": stable, "P5 early": early, "P6 harmless": harmless, "P7 state is the record": recorded,
			})
		}
		for _, cli := range clis {
			for promise, all := range promises {
				t.Run(string(cli)+" "+promise, func(t *testing.T) {
					t.Parallel()
					all.run(t, cli, store)
				})
			}
		}
	})
}

// TestCallOrders covers the rest of the ways in which the CLIs call a
// provider. They differ by CLI, and not by store.
func TestCallOrders(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		store := testbed.StartStore(t, "sqlite")
		unknowns.run(t, cli, store)
		replacements.run(t, cli, store)
		imports.run(t, cli, store)
		mishaps.run(t, cli, store)
	})
}

// TestPullRequests covers what a pipeline adds: plans that are read-only, left
// open, applied late or applied elsewhere.
func TestPullRequests(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		store := testbed.StartStore(t, "sqlite")
		for _, all := range []scenarios{forecasts, openPlans, brokenReplacements, changedAddresses, poolChanges, tables, workspaces} {
			all.run(t, cli, store)
		}
	})
}

// TestWhoseAClaimIs covers states and workspace names that do not match one to one.
func TestWhoseAClaimIs(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		store := testbed.StartStore(t, "sqlite")
		for _, all := range []scenarios{namesakes, killedRunners, renamedWorkspaces} {
			all.run(t, cli, store)
		}
	})
}

// TestEvidenceInState covers the losses and false alarms that are the same on every store.
func TestEvidenceInState(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		store := testbed.StartStore(t, "sqlite")
		losses.run(t, cli, store)
		falseAlarms.run(t, cli, store)
	})
}
