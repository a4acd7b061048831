package placement

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Placer places numbers in one pool for one run.
type Placer struct {
	txn *txn.Txn

	// planned is the pool's definition in this run, which wins over the stored one.
	planned maybe.Of[*allocator.Pool]
	// expected is what a renamed pool had given under its old name. Picks take it
	// last, since its owners will bring it along.
	expected ports.Set
	// brought has what each planned resource had in another pool.
	brought map[record.Owner]allocator.Holding
	promises
}

// New returns a Placer that has planned nothing.
func New(t *txn.Txn) *Placer {
	return &Placer{txn: t, brought: map[record.Owner]allocator.Holding{}, promises: promises{byOwner: map[record.Owner][]allocator.Fresh{}}}
}

// Define makes this run's plans go by a definition that is not applied yet.
func (p *Placer) Define(pool maybe.Of[*allocator.Pool], expected ports.Set) {
	txn.Assign(p.txn, &p.planned, pool)
	txn.Assign(p.txn, &p.expected, p.expected.Union(expected))
}

// Defined reports whether the pool has a definition, even one that is unknown.
func (p *Placer) Defined() bool { return p.planned.Unknown || p.pool() != nil }

// pool returns the definition that plans go by: nil if there is none, or it is unknown.
func (p *Placer) pool() *allocator.Pool {
	if p.planned.Unknown || p.planned.Value != nil {
		return p.planned.Value
	}
	return p.txn.Definition()
}

// UniquePer falls back on the stored rule while the planned one is unknown.
func (p *Placer) UniquePer() allocator.UniquePer {
	if pool := p.pool(); pool != nil {
		return pool.UniquePer()
	}
	return p.txn.UniquePer()
}

// Demand is a resource's need for numbers.
type Demand struct {
	// Owner has no name if that is unknown.
	Owner   record.Owner
	Request allocator.Request
	// From is the claim that the resource continues or inherits in this pool, or nil.
	From *record.Claim
	// MayBeApply is false once the run has shown that it is a plan.
	MayBeApply bool
}

// Draft is numbers that nothing counts on yet.
type Draft struct {
	allocator.Result
	// Problems has the allocator's errors and warnings.
	Problems problem.List

	demand    Demand
	promisee  record.Owner
	signature string
}

// Promisee is the owner or, while its name is unknown, a stand-in that tells it from others such.
func (d Draft) Promisee() record.Owner { return d.promisee }

// Draft works out a resource's numbers, and writes nothing.
func (p *Placer) Draft(demand Demand) Draft {
	if demand.Request.ChangesPool {
		txn.Remember(p.txn, p.brought, demand.Owner, demand.Request.Owned)
	}
	d := Draft{demand: demand, promisee: p.promisee(demand), signature: signatureOf(demand.Request)}
	request := demand.Request
	request.Preferred = p.preferred(demand.Owner, d.signature)
	request.MayBeApply = demand.MayBeApply && p.hasHold(demand.Owner, func(h record.Hold) bool { return h.For == d.signature })
	d.Result, d.Problems = p.allocate(p.pool(), d.promisee, demand.From, request)
	if d.Problems.Failed() && p.hasHold(demand.Owner, record.Hold.Planned) {
		d.Problems[0].Detail += "\n\n" + advice.PlanAgainIfApplying
	}
	p.refuseContested(&d.Problems, d)
	return d
}

// Hold makes this run, and later ones, count on a draft's numbers. unheld says
// that the run may not write, so that the apply will pick again.
func (p *Placer) Hold(d Draft) (unheld bool, problems problem.List) {
	p.warnOfLostPicks(&problems, d)
	if p.txn.ReadOnly() {
		fresh := p.withoutHeld(d.demand.Owner, d.Fresh)
		unheld = len(fresh) > 0
		p.warnOfContests(&problems, d.demand.Owner, fresh)
	}
	p.refuseDisplaced(&problems, d)
	if len(d.Fresh) > 0 {
		p.holdForPlan(d.demand.Owner, d.signature, d.Fresh)
	}
	p.promise(d.promisee, append(p.reclaimed(d.demand.From), d.Fresh...))
	return unheld, problems
}

// Recheck tests a planned holding against the pool as it is stored now, and
// reports whether any of it is new to its owner.
func (p *Placer) Recheck(demand Demand, holding allocator.Holding) (fresh bool, problems problem.List) {
	request := demand.Request.Pinned(holding)
	request.Owned, request.ChangesPool = p.brought[demand.Owner]
	result, problems := p.allocate(p.txn.Definition(), demand.Owner, demand.From, request)
	return len(result.Fresh) > 0, problems
}

func (p *Placer) promisee(demand Demand) record.Owner {
	owner := demand.Owner
	switch {
	case owner.Name != "":
	case demand.From != nil:
		owner.Name = record.StandIn + demand.From.Token
	default:
		owner.Name = fmt.Sprint(record.StandIn, len(p.byOwner))
	}
	return owner
}

// reclaimed returns the numbers of a vacancy, which nothing else in this run may then take.
func (p *Placer) reclaimed(from *record.Claim) []allocator.Fresh {
	if from == nil || p.txn.Vacancies()[from.Token] == nil {
		return nil
	}
	var fresh []allocator.Fresh
	for block, use := range from.Uses() {
		fresh = append(fresh, allocator.Fresh{Block: block, Use: use})
	}
	return fresh
}
