package ledger

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Proposal is a resource as its configuration would have it.
type Proposal struct {
	Pool string
	Kind Kind
	Name maybe.String
	// Prior is nil for a resource that is being created or replaced.
	Prior *State
	// Replaces is the Token that Plan returned for the resource being replaced.
	Replaces string
	Request  allocator.Request
	// Definition is set for a pool.
	Definition  maybe.Of[*allocator.Definition]
	Fingerprint func() Fingerprint
}

func (p Proposal) owner() Owner { return Owner{p.Kind, p.Name.Value} }

// Planned is the outcome of a plan.
type Planned struct {
	allocator.Result
	// Token is that of the claim which the resource continues.
	Token string
	// IfChanged holds errors that apply only if the plan changes the resource.
	IfChanged problem.List
}

// Plan decides a resource's numbers, and holds new ones for the apply.
func (r *Run) Plan(ctx context.Context, p Proposal) (Planned, problem.List) {
	return transact(ctx, r, p.Pool, func(t *txn) (Planned, problem.List) { return t.plan(p) })
}

// PlanInUnknownPool stands in for Plan when the pool is not known until apply.
// p.Pool is that of the claim being replaced, if any.
func (r *Run) PlanInUnknownPool(ctx context.Context, p Proposal) problem.List {
	var problems problem.List
	if p.Replaces != "" {
		// The pool may turn out to be the same one, so the claim must be marked.
		p.Request, p.Definition = allocator.Request{}, maybe.Unknown[*allocator.Definition]()
		_, problems = r.Plan(ctx, p)
	}
	// An apply reads no state, so it could not tell that the pool is behind.
	r.poolUnknown.Store(true)
	if lost := r.lost.Load(); lost != nil && !problems.Failed() {
		refuseBehind(&problems, *lost)
	}
	return problems
}

func (t *txn) plan(p Proposal) (Planned, problem.List) {
	var problems problem.List
	from, standing := t.origin(p)
	switch standing {
	case gone, takenOver:
		p.Request.Owned = from.Holding
		result, problems := allocator.Allocate(nil, p.Request, allocator.Neighbours{})
		return Planned{Result: result, IfChanged: t.disowned(*p.Prior, standing)}, problems
	case behind:
		t.noteBehind(&problems, *p.Prior)
	case outdated:
		problems.Warnf(nil, "Ledger is ahead of state",
			"The ledger has a later revision of %s than this state, and its ports are the ones that count. %s", p.Prior.Owner, planAgainIfInconsistent)
	}
	if t.enrol(&problems, p, from); problems.Failed() {
		return Planned{}, problems
	}

	planned := Planned{}
	if from != nil {
		planned.Token = from.Token
	} else if !p.Name.Unknown {
		t.dropLapsedMarks(p.owner())
	}
	if p.Kind == Pool {
		t.planDefinition(&problems, p, from)
	} else {
		planned.Result = t.planNumbers(&problems, p, from)
	}
	if p.Prior == nil && from != nil && !problems.Failed() {
		t.markForReplacement(from, p)
	}
	return planned, problems
}

// origin returns the claim that a proposal continues, or nil if it starts afresh.
func (t *txn) origin(p Proposal) (*Claim, standing) {
	if p.Prior == nil {
		return t.predecessor(p), current
	}
	if deleted := t.freed[p.Prior.Owner]; p.Prior.Token == "" && len(deleted) > 0 {
		return deleted[0], current // This apply removed the old address before it reached the import.
	}
	claim, standing := t.compare(*p.Prior)
	if standing != current && standing != outdated {
		claim = p.Prior.claim()
	}
	return claim, standing
}

// createsOnTrust reports whether a proposal makes a claim that is safe only if
// the ledger is whole: a new one, or a replacement in a pool that is behind.
func (t *txn) createsOnTrust(p Proposal, from *Claim) bool {
	return p.Prior == nil && (from == nil || t.lost != "")
}

func (t *txn) planNumbers(problems *problem.List, p Proposal, from *Claim) allocator.Result {
	owner, definition := p.owner(), t.planned
	if maybe.Is(definition, nil) {
		definition.Value = t.definition()
	}
	if p.Prior == nil && p.Name.Unknown && from != nil {
		p.Request = p.Request.OnlyFixed() // The apply inherits only if the name turns out the same.
	}
	pool := t.pool(definition.Value)
	result, refusals := t.allocate(pool, owner, from, p.Request)
	if result.Undecided || len(result.Fresh) > 0 || t.createsOnTrust(p, from) {
		if t.rely(problems, !maybe.Is(definition, nil)); problems.Failed() {
			return result
		}
	}
	if refusals.Failed() && t.hasPlanned(owner) {
		refusals[0].Detail += "\n\n" + planAgainIfApplying
	}
	if problems.Add(refusals); problems.Failed() {
		return result
	}
	t.warnOfOtherLedger(problems, result)
	if len(result.Fresh) > 0 {
		t.holdForPlan(owner, result.Fresh, t.unheld(pool) < crowded)
	}
	t.warnOfLostPicks(problems, p, from, result)
	t.refuseDisplaced(problems, pool, p.Request, result)
	if !p.Name.Unknown {
		t.promise(owner, result.Fresh)
	}
	return result
}
