package ledger

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Repair is the step of a repair that a run performs.
type Repair string

// The values of PORTPLAN_REPAIR.
const (
	NoRepair Repair = ""
	// Rebuild copies claims from state, and closes their pools to new numbers.
	Rebuild Repair = "rebuild"
	// Done reopens a pool.
	Done Repair = "done"
)

const (
	sharedStoreAdvice = `A ledger file, such as the default portplan.db, stays on the machine that wrote it: a fresh checkout or a disposable CI runner starts without it. ` +
		`To share one ledger, set the provider's store, or PORTPLAN_STORE, to a postgres://, consul:// or s3:// address.`

	repairSteps = `  1. In every workspace that uses the pool, in any order:
       PORTPLAN_REPAIR=rebuild terraform plan -refresh-only
     If that fails on a data source, run it again after the others.
  2. Then, in the workspace that has the pool itself:
       PORTPLAN_REPAIR=done terraform plan -refresh-only`
)

// repair performs the run's step for one resource, then compares it with the ledger.
func (t *txn) repair(problems *problem.List, state State) (*Claim, standing) {
	claim, standing := t.compare(state)
	switch {
	case t.run.repair == Rebuild:
		t.setRebuilding(true)
		if standing == behind {
			claim = state.claim()
			claim.Token = cmp.Or(claim.Token, rand.Text()) // An import has none, and its ports need a claim too.
			t.record(claim)
		}
		if claim != nil && state.Token != "" {
			t.confirm(claim)
		}
		return t.compare(state)
	case t.run.repair == Done && standing == behind:
		// This workspace missed the rebuild, so it is not over.
		t.setRebuilding(true)
	case t.run.repair == Done && state.Kind == Pool && state.Token != "" && claim != nil && t.rebuilding() && t.lost == "":
		t.setRebuilding(false)
		problems.Warnf(nil, "Rebuild is done", "Pool %q has %s and gives new numbers again. Unset PORTPLAN_REPAIR.",
			t.name, problem.Count(t.claimed.Len(), "claimed port"))
	}
	return claim, standing
}

// confirm notes that a state has a claim. Any other claim of its name that no
// state has shown is left from a stale ledger, and would mislead data sources.
// If a state does have it, that workspace's rebuild brings it back.
func (t *txn) confirm(claim *Claim) {
	for _, namesake := range slices.Clone(t.named[claim.Owner]) {
		if namesake.Token != claim.Token && namesake.SeenBy != t.rebuild {
			t.erase(namesake)
		}
	}
	if claim.SeenBy != t.rebuild {
		confirmed := *claim
		confirmed.SeenBy = t.rebuild
		t.putClaim(&confirmed)
	}
}

func (t *txn) setRebuilding(on bool) {
	switch {
	case on == t.rebuilding():
	case on:
		t.put(rebuildingKey, rand.Text())
	default:
		t.write(rebuildingKey, nil)
	}
}

func (t *txn) rebuildUnderWay() string {
	return fmt.Sprintf("Pool %q is being rebuilt in %s. Until that is done it gives no new numbers and answers no data source, "+
		"because some claims may not be back yet. To finish:\n\n%s", t.name, t.run.store, repairSteps)
}

func (t *txn) warnOfRebuild(problems *problem.List) {
	if t.rebuilding() && !t.warnedOfRebuild && t.run.repair != Done {
		assign(t, &t.warnedOfRebuild, true)
		problems.Warnf(nil, "Pool is being rebuilt", "%s", t.rebuildUnderWay())
	}
}

// noteBehind closes the pool for the rest of the run. Resources arrive in any
// order, so it also fails a run that has already relied on the pool.
func (t *txn) noteBehind(problems *problem.List, state State) {
	if t.lost != "" {
		return
	}
	lacks := "has no record of it"
	if t.claims[state.Token] != nil {
		lacks = "has only an earlier revision of it"
	}
	assign(t, &t.lost, fmt.Sprintf(`State has %s, but the ledger in %s %s. Every port in state is kept, but pool %q gives no new numbers and answers no data source: it could give a port out twice.

%s

If the ledger is somewhere else, point the store at it. If it is lost or stale, or you are moving to another store, rebuild it from state into an empty one:

%s`, state.in(t.name), t.run.store, lacks, t.name, sharedStoreAdvice, repairSteps))

	t.run.lost.Store(new(t.lost))
	if (t.relied || t.run.poolUnknown.Load()) && t.run.repair == NoRepair {
		refuseBehind(problems, t.lost)
	} else {
		problems.Warnf(nil, "Ledger is missing or behind", "%s", t.lost)
	}
}

func refuseBehind(problems *problem.List, lost string) {
	problems.Errorf(nil, "Ledger is missing or behind", "%s", lost)
}

// rely is called before anything that is right only if the ledger is whole,
// and has the pool.
func (t *txn) rely(problems *problem.List, poolExists bool) {
	if t.relyOnRecords(problems); t.lost == "" && t.rebuilding() {
		problems.Errorf(nil, "Pool is being rebuilt", "%s", t.rebuildUnderWay())
	}
	if !problems.Failed() && !poolExists {
		t.refuseMissingPool(problems)
	}
}

func (t *txn) relyOnRecords(problems *problem.List) {
	if t.lost != "" {
		refuseBehind(problems, t.lost)
		return
	}
	assign(t, &t.relied, true)
}
