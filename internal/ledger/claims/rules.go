package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/placement"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

// Rules applies this package's rules to one pool, for one run.
type Rules struct {
	txn    *txn.Txn
	guard  *recovery.Guard
	placer *placement.Placer
	run    *Run

	plan    planMemory
	deleted deleteMemory
	sharing sharing
}

// planMemory is what this run has planned.
type planMemory struct {
	// names has true for each planned name, and false for one whose creation is still waiting, or was refused.
	names map[record.Owner]bool
	// continuedBy has, by token, the resource that is planned to have each claim.
	continuedBy map[string]continuation
	// inherited has what each planned creation relies on.
	inherited map[record.Owner]inheritance
	// keptInFamily has, by token, the planned numbers of each claim that is kept and has a family.
	keptInFamily map[string]allocator.Holding
	// renamedTo is the pool's new name, if it gets one.
	renamedTo string
}

// continuation is a resource that is planned to have a claim.
type continuation struct {
	by    record.Owner
	isNew bool
}

// New returns Rules that have planned nothing.
func New(t *txn.Txn, guard *recovery.Guard, run *Run) *Rules {
	return &Rules{
		txn: t, guard: guard, placer: placement.New(t), run: run,
		plan: planMemory{
			names: map[record.Owner]bool{}, continuedBy: map[string]continuation{},
			inherited: map[record.Owner]inheritance{}, keptInFamily: map[string]allocator.Holding{},
		},
		deleted: deleteMemory{byToken: map[string]deletion{}, byName: map[record.Owner]deletion{}, byHeir: map[record.Owner]deletion{}},
		sharing: sharing{growthOf: map[record.Owner]policy.Tally{}},
	}
}
