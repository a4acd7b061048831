// Package advice words what several of the ledger's messages share. It has no state.
package advice

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// These end a message about a number that may differ from a saved plan's.
const (
	PlanAgainIfApplying     = "If you are applying an earlier plan, the pool has changed since: plan again."
	PlanAgainIfInconsistent = "If Terraform reports an inconsistent final plan, that is the cause: plan again."
)

// RecoveryGuide names the page that has the rest.
const RecoveryGuide = "The guide docs/guides/recovery.md has the rest."

// Workspace describes a workspace, whose name may be unknown.
func Workspace(name string) string {
	if name == "" {
		return "an unknown workspace"
	}
	return fmt.Sprintf("workspace %q", name)
}

// Elsewhere names a claim's workspace, unless that is the given one or unknown.
func Elsewhere(claim *record.Claim, workspace string) string {
	if claim.Workspace == "" || claim.Workspace == workspace {
		return ""
	}
	return ", from " + Workspace(claim.Workspace)
}

// Store says why a run may be looking in the wrong place.
func Store(s store.Store) string {
	if store.IsFile(s) {
		return "A ledger file stays on the machine that wrote it: a fresh checkout or a disposable CI runner starts without it. " +
			"To share one ledger, set the provider's store, or PORTPLAN_STORE, to a " + store.Schemes + " address."
	}
	return "Check that the provider's store, or PORTPLAN_STORE, is the one that every workspace of the pool uses."
}

// Command says how to run the command where only the provider is installed, at a path that may be empty.
func Command(program string) string {
	if program == "" {
		return ""
	}
	return "\n\nIf portplan is not on your path, run the provider in its place:\n  " + program
}

// Reopening gives the likeliest and least harmful step towards reopening a pool.
func Reopening(pool string, cause record.Cause) string {
	const rebuild = "run terraform state pull | portplan rebuild - in each workspace that uses it"
	switch cause {
	case record.CauseFailover:
		return "After a switchover that lost nothing, portplan reopen --all --force is enough. If yours never lose a commit, " +
			"run it once with ?failover=lossless in the store's address, and no later one closes these pools. Otherwise rebuild."
	case record.CauseStranger:
		return fmt.Sprintf("If that state belongs to another ledger, or to one that you threw away, run portplan reopen %s --force. If this ledger has lost it, %s.", pool, rebuild)
	}
	return fmt.Sprintf("To reopen it, %s, and then portplan reopen %s.", rebuild, pool)
}

// MissingPool refuses a pool that the ledger has no definition of.
func MissingPool(problems *problem.List, s store.Store, pool string) {
	problems.Errorf(problem.Path{"pool"}, "Pool not found", `The ledger in %s has no pool %q. Letter case matters.

  - If this configuration creates it, refer to that resource so that it comes
    first, as in pool = portplan_pool.<name>.name, under one provider alias.
  - If another workspace creates it, apply that first, with the same store.
  - If you are applying an earlier plan, use that plan's store, or plan again.

%s

If the ledger is lost, do not create the pool anew: rebuild it from state. %s`, s, pool, Store(s), RecoveryGuide)
}
