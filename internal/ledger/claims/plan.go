package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/placement"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Plan decides a resource's numbers in this pool, and holds new ones for the apply.
func (r *Rules) Plan(c Change) (Outcome, problem.List) {
	switch {
	case c.startsClaim():
		return r.planCreation(c)
	case c.LeavesPool():
		return r.planArrival(c)
	}
	return r.planUpdate(c)
}

func (r *Rules) planUpdate(c Change) (Outcome, problem.List) {
	var problems problem.List
	from, status := r.priorClaim(&problems, *c.Prior)
	if problems.Failed() {
		return Outcome{}, problems
	}
	if status.Ended() {
		c.Request.Owned = from.Holding
		outcome, problems := c.PlanAlone()
		outcome.IfChanged = r.disowned(*c.Prior, status)
		return outcome, problems
	}
	if status == record.Outdated {
		problems.Warnf(nil, "Ledger is ahead of state",
			"The ledger has a later revision of %s than this state, and its ports are the ones that count. %s", c.Prior.Owner, advice.PlanAgainIfInconsistent)
	}
	importing := c.Prior.Token == ""
	outcome := r.planClaim(&problems, c, basis{claim: from, takesOver: importing})
	switch {
	case importing:
		r.checkTakeover(&outcome.IfChanged, from)
	case status != record.Missing && !problems.Failed():
		r.checkFamily(&problems, from, outcome.Holding)
		r.recordToken(&problems, from.Token)
	}
	return outcome, problems
}

// priorClaim returns the claim that an existing resource continues. Where the
// ledger has none for it, that is the one which its state describes.
func (r *Rules) priorClaim(problems *problem.List, state record.State) (*record.Claim, record.Status) {
	if deleted, found := r.deleted.byName[state.Owner]; found && state.Token == "" {
		return deleted.claim, record.Current // This apply destroyed the old address before it reached the import.
	}
	claim, status := r.guard.Examine(problems, state)
	if status != record.Current && status != record.Outdated {
		claim = state.Claim(problems)
	}
	return claim, status
}

func (r *Rules) planCreation(c Change) (Outcome, problem.List) {
	var problems problem.List
	owner := c.owner()
	if _, asked := r.plan.names[owner]; !asked {
		txn.Remember(r.txn, r.plan.names, owner, false)
	}
	r.checkMissedHeir(&problems, owner)
	inherited, wait := r.inherit(&problems, c)
	if wait != nil || problems.Failed() {
		return Outcome{Wait: wait}, problems
	}
	outcome := r.planClaim(&problems, c, inherited.basis)
	if inherited.takesOver {
		r.checkTakeover(&problems, inherited.claim)
	}
	if inherited.takesOver && inherited.token != "" {
		problems.Warnf(nil, TakenBack, "An earlier plan had PORTPLAN_REPAIR=resume, or an import. If this run applies that saved plan, all is well. "+
			"If not, its apply will end in an inconsistent final plan: set the variable for this run too.")
	}
	if problems.Failed() {
		return outcome, problems
	}
	if inherited.revision == 0 {
		var noted bool
		inherited.revision, noted = r.leaveNote(&problems, owner, inherited.basis)
		outcome.Unheld = outcome.Unheld || !noted
	}
	txn.Remember(r.txn, r.plan.inherited, owner, inherited)
	outcome.Revision, outcome.Token = inherited.revision, inherited.token
	return outcome, problems
}

// basis is the claim that a resource continues or inherits.
type basis struct {
	// claim is nil for none.
	claim *record.Claim
	// takesOver says that the resource's state lacks the token.
	takesOver bool
}

func (r *Rules) planClaim(problems *problem.List, c Change, from basis) Outcome {
	outcome := Outcome{from: from.claim}
	r.register(problems, c, from.claim)
	switch {
	case problems.Failed():
	case c.Kind == record.KindPool:
		r.planDefinition(problems, c)
	default:
		outcome.Result, outcome.Unheld = r.planNumbers(problems, c, from)
	}
	return outcome
}

func (r *Rules) demand(c Change, from *record.Claim) placement.Demand {
	return placement.Demand{Owner: c.owner(), Request: c.Request, From: from, MayBeApply: r.run.mayBeApply()}
}

func (r *Rules) planNumbers(problems *problem.List, c Change, from basis) (result allocator.Result, unheld bool) {
	draft := r.placer.Draft(r.demand(c, from.claim))
	if draft.Undecided || len(draft.Fresh) > 0 || r.needsEveryClaim(c, from) {
		r.needWholePool(problems, r.placer.Defined())
	}
	if !problems.Failed() {
		problems.Add(r.withTaintAdvice(c, draft.Problems))
	}
	if !problems.Failed() {
		r.planSharing(problems, c, from, draft)
	}
	if problems.Failed() {
		return draft.Result, false
	}
	unheld, more := r.placer.Hold(draft)
	problems.Add(more)
	return draft.Result, unheld
}

// needsEveryClaim reports whether someone else may have been given a change's numbers, so that it is safe
// only if the ledger has lost nothing.
func (r *Rules) needsEveryClaim(c Change, from basis) bool {
	switch {
	case from.claim == nil:
		return true
	case from.takesOver:
		return r.guard.Closure() != nil && !r.guard.Closure().Found(from.claim) // It may have been destroyed after the backup.
	case !c.startsClaim():
		return false
	case r.txn.Claim(from.claim.Token) == nil:
		return !r.deletedJustNow(from.claim)
	}
	return r.guard.Refusal() != ""
}

// needWholePool guards what needs every claim of the pool, and its definition.
func (r *Rules) needWholePool(problems *problem.List, defined bool) {
	r.guard.NeedWhole(problems)
	if !problems.Failed() && !defined {
		advice.MissingPool(problems, r.txn.Store, r.txn.Name)
	}
}
