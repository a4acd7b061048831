package claims

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// A pool is renamed only if all its claims follow it. Otherwise each name would
// list a part of them, and the new one would give out the numbers of the rest.

// planRename returns the numbers that the pool has given under its old name.
func (r *Rules) planRename(problems *problem.List, to maybe.String) ports.Set {
	if !to.Unknown {
		r.checkRename(problems)
		txn.Assign(r.txn, &r.plan.renamedTo, to.Value)
		for _, owner := range slices.Collect(maps.Keys(r.plan.names)) {
			r.checkFollows(problems, owner)
		}
	}
	return r.txn.Claimed().Numbers().Union(r.txn.Held().Numbers())
}

func (r *Rules) checkRename(problems *problem.List) {
	t := r.txn
	var owners []string
	for _, claim := range t.Claims(func(claim *record.Claim) bool { return claim.Kind != record.KindPool }) {
		names := append([]string{claim.Workspace}, claim.AlsoIn...)
		if other := slices.IndexFunc(names, func(name string) bool { return name != t.Workspace }); other >= 0 {
			owners = append(owners, fmt.Sprintf("%s of %s", claim.Owner, advice.Workspace(names[other])))
		}
	}
	if len(owners) > 0 {
		problems.Errorf(problem.Path{"name"}, "Other workspaces use this pool", `Pool %q cannot be renamed while it has %s. To move them with no port shared:

  1. Add a pool with the new name, and make the whole range static in both.
  2. Change the pool in each workspace. No port moves.
  3. Destroy the old pool, and undo static.

If those claims are this workspace's, keep the old name for one apply with PORTPLAN_REPAIR=rename.`, t.Name, problem.Join(owners))
	}
}

// checkFollows refuses a resource that is planned under the old name of a pool that this run renames.
func (r *Rules) checkFollows(problems *problem.List, owner record.Owner) {
	if r.plan.renamedTo != "" && owner.Kind != record.KindPool && !problems.Failed() {
		problems.Errorf(nil, "Pool is being renamed",
			"This plan renames pool %q to %q, and leaves %s under the old name. Give it pool = portplan_pool.<name>.name, so that it follows.", r.txn.Name, r.plan.renamedTo, owner)
	}
}

// warnOfRename tells a state that a rename could not see: one with the pool's own workspace name.
func (r *Rules) warnOfRename(problems *problem.List, owner record.Owner) {
	if to := r.txn.RenamedTo(); to != "" {
		problems.Warnf(nil, "Pool was renamed", "Pool %q is now called %q, and may give the ports of %s to another. Change its pool to the new name.", r.txn.Name, to, owner)
	}
}
