package ledger

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (t *txn) planDefinition(problems *problem.List, p Proposal, from *Claim) {
	// A rebuild does not stand in the way, or a pool whose own state is lost
	// could never end one.
	if t.createsOnTrust(p, from) {
		t.relyOnRecords(problems)
	}
	t.checkShrink(problems, p.Definition.Value, from)
	assign(t, &t.planned, p.Definition)
}

// checkShrink refuses new ports that leave out a claimed number.
func (t *txn) checkShrink(problems *problem.List, definition *allocator.Definition, from *Claim) {
	if definition == nil || from != nil && from.Definition.Ports == definition.Ports {
		return
	}
	var stranded []string
	for number := range t.claimed.Minus(t.pool(definition).Ports()).All() {
		stranded = append(stranded, fmt.Sprintf("%d of %s", number, t.claimants[number][0].Owner))
	}
	if len(stranded) > 0 {
		problems.Errorf(problem.Path{"ports"}, "Pool would lose claimed ports",
			"The new ports of pool %q leave out %s. Keep those numbers in ports, and list them in exclude so that no one new gets them; "+
				"or move or remove their owners in an earlier apply.", t.name, problem.Join(stranded))
	}
}

func (t *txn) refuseMissingPool(problems *problem.List) {
	problems.Errorf(problem.Path{"pool"}, "Pool not found", `The ledger in %s has no pool %q. Letter case matters.

  - If this configuration creates it, refer to that resource so that it comes
    first, as in pool = portplan_pool.<name>.name, under one provider alias.
  - If another workspace creates it, apply that first, with the same store.
  - If you are applying an earlier plan, use that plan's store, or plan again.

%s

If the ledger is lost, do not create the pool anew. Rebuild it from state:

%s`, t.run.store, t.name, sharedStoreAdvice, repairSteps)
}

// warnOfOrphans runs when a pool's definition is deleted.
func (t *txn) warnOfOrphans(problems *problem.List) {
	var owners []string
	for _, claim := range t.sortedClaims(func(claim *Claim) bool { return claim.Kind != Pool }) {
		owners = append(owners, claim.String())
	}
	if len(owners) > 0 {
		problems.Warnf(nil, "Destroyed pool still has claims",
			"Pool %q is gone, but claims remain for %s. They keep their ports, and a pool of that name created later has them again.",
			t.name, problem.Join(owners))
	}
}
