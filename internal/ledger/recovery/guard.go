package recovery

import (
	"sync/atomic"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Repair is what a run repairs as it goes.
type Repair string

// The values of PORTPLAN_REPAIR.
const (
	NoRepair Repair = ""
	// Rebuild copies claims from state, and closes their pools.
	Rebuild Repair = "rebuild"
	// Done reopens a pool.
	Done Repair = "done"
	// Resume lets new resources take back what an interrupted apply left out of state.
	Resume Repair = "resume"
	// Rename leaves a state's claims only this run's workspace name.
	Rename Repair = "rename"
)

// Guard watches one pool for one run.
type Guard struct {
	txn    *txn.Txn
	repair Repair
	run    *Run

	// unrecorded is the store's evidence, until a commit has recorded it.
	unrecorded *record.Closure
	// refusal says what the ledger lacks, once this run's state shows it.
	refusal string
	// relied says that this run has drawn a number or answered a data source.
	relied bool
	// sawKnownToken says that the ledger knows a token of this run's state.
	sawKnownToken bool
	// unknownStates are resources that seem to belong to another ledger.
	unknownStates []record.State
	warned        bool
}

// Run is what the Guards of one run share. It lets a pool that is behind and a
// resource whose pool is unknown find each other, whichever comes first.
type Run struct {
	refusal            atomic.Pointer[string]
	plannedUnknownPool atomic.Bool
}

// NeedEveryPool is NeedWhole for a resource whose pool is unknown. It cannot wait
// for the apply, which reads no state.
func (r *Run) NeedEveryPool(problems *problem.List) {
	r.plannedUnknownPool.Store(true)
	if refusal := r.refusal.Load(); refusal != nil {
		problems.Errorf(nil, refusalSummary, "%s", *refusal)
	}
}

// NoteRefusal takes what Guard.Refusal returned to a rule, once that is final.
func (r *Run) NoteRefusal(refusal string) {
	if refusal != "" {
		r.refusal.Store(&refusal)
	}
}

// NewGuard returns a Guard that has seen no evidence.
func NewGuard(t *txn.Txn, repair Repair, run *Run) *Guard {
	return &Guard{txn: t, repair: repair, run: run}
}

const (
	refusalSummary = "Ledger is missing or behind"
	closedSummary  = "Pool is closed"
)

// Refusal says why this run's state and the ledger do not fit together, or is "".
func (g *Guard) Refusal() string { return g.refusal }

// NeedState fails if the ledger lacks some of this run's state.
func (g *Guard) NeedState(problems *problem.List) {
	if g.refusal != "" {
		problems.Errorf(nil, refusalSummary, "%s", g.refusal)
	}
}

// NeedWhole guards whatever is right only if the ledger has every claim.
func (g *Guard) NeedWhole(problems *problem.List) {
	switch {
	case g.refusal != "":
		g.NeedState(problems)
	case g.Closure() != nil:
		problems.Errorf(nil, closedSummary, "%s", g.explainClosure())
	case g.repair == Rebuild:
		problems.Errorf(nil, closedSummary,
			"PORTPLAN_REPAIR=rebuild is set, so pool %q gives this run no new numbers and answers no data source. Unset it, unless you are rebuilding the pool.", g.txn.Name)
	case !g.relied:
		txn.Assign(g.txn, &g.relied, true)
	}
}

// MayList is NeedWhole for a data source's list. In a rebuild it only warns, because
// an error would keep Terraform from reading the resources that depend on the list.
func (g *Guard) MayList() (bool, problem.List) {
	var problems problem.List
	g.NeedWhole(&problems)
	if !problems.Failed() {
		return true, nil
	}
	if g.rebuilding() {
		problems = problems.Softened()
		problems[0].Detail = "This data source's list is null during a rebuild. If Terraform fails on that, resources that depend on it are not rebuilt: " +
			"for this workspace use terraform state pull | portplan rebuild - instead.\n\n" + problems[0].Detail
	}
	return false, problems
}

// HasRebuilt reports whether this run is part of a rebuild that has found a claim, which may be nil.
// A data source may then have it.
func (g *Guard) HasRebuilt(claim *record.Claim) bool {
	return claim != nil && g.rebuilding() && g.Closure().Found(claim)
}

func (g *Guard) rebuilding() bool { return g.repair == Rebuild || g.repair == Done }

// refuse denies this run new numbers and data sources from now on. Resources
// arrive in any order, so it fails a run that has had either already.
func (g *Guard) refuse(problems *problem.List, explanation string) {
	if g.refusal != "" {
		return
	}
	txn.Assign(g.txn, &g.refusal, explanation)
	txn.Assign(g.txn, &g.warned, true)
	if g.relied || g.run.plannedUnknownPool.Load() {
		g.NeedState(problems)
		return
	}
	problems.Warnf(nil, refusalSummary, "%s", explanation)
}

// WarnOfClosure warns once in a run.
func (g *Guard) WarnOfClosure(problems *problem.List) {
	if g.Closure() != nil && !g.warned && g.repair != Done {
		txn.Assign(g.txn, &g.warned, true)
		problems.Warnf(nil, closedSummary, "%s", g.explainClosure())
	}
}
