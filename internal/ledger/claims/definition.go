package claims

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// planDefinition makes a pool's new definition the one that this run's plans go by.
// A closed pool may be defined, or one whose own state is lost could never reopen.
func (r *Rules) planDefinition(problems *problem.List, c Change) {
	if c.Prior == nil {
		r.guard.NeedState(problems)
	}
	if problems.Failed() {
		return
	}
	r.guard.WarnOfClosure(problems)
	pool := maybe.Unknown[*allocator.Pool]()
	if !c.Definition.Unknown {
		pool = maybe.Known(r.checkDefinition(problems, *c.Definition.Value))
	}
	r.placer.Define(pool, c.left.given)
	r.planPolicy(c, pool.Value)
}

// checkDefinition refuses a definition that the claims do not fit.
func (r *Rules) checkDefinition(problems *problem.List, definition allocator.Definition) *allocator.Pool {
	t := r.txn
	pool, invalid := allocator.NewPool(t.Owner().String(), definition)
	if invalid.Failed() {
		problems.Add(invalid)
		return nil
	}
	stored := t.Definition()
	if stored == nil || !stored.Ports().Minus(pool.Ports()).Empty() {
		r.checkShrink(problems, pool)
	}
	// What a rebuild has left in a closed pool must not keep it from being defined.
	if stored == nil && t.RecordedClosure() == nil || stored != nil && stored.UniquePer() != pool.UniquePer() {
		r.checkUniquePer(problems, pool)
	}
	return pool
}

func (r *Rules) checkShrink(problems *problem.List, pool *allocator.Pool) {
	var stranded []string
	for number := range r.txn.Claimed().Numbers().Minus(pool.Ports()).All() {
		stranded = append(stranded, fmt.Sprintf("%d of %s", number, r.txn.Claimed().At(number)[0].Who.Owner))
	}
	if len(stranded) > 0 {
		problems.Errorf(problem.Path{"ports"}, "Pool would lose claimed ports",
			"The new ports of pool %q leave out %s. Keep those numbers in ports, and list them in exclude so that no one new gets them; "+
				"or move or remove their owners in an earlier apply.", r.txn.Name, problem.Join(stranded))
	}
}

func (r *Rules) checkUniquePer(problems *problem.List, pool *allocator.Pool) {
	if clashes := r.txn.DescribeClashes(pool.UniquePer()); clashes != "" {
		problems.Errorf(problem.Path{"unique_per"}, "Ports would have two owners",
			"Under the new unique_per of pool %q, %s. Pin one of each pair to another number, in an earlier apply.", r.txn.Name, clashes)
	}
}

// warnOfOrphans names the claims that outlive their pool's definition.
func (r *Rules) warnOfOrphans(problems *problem.List) {
	var owners []string
	for _, claim := range r.txn.Claims(func(claim *record.Claim) bool { return claim.Kind != record.KindPool }) {
		owners = append(owners, claim.String())
	}
	if len(owners) > 0 {
		problems.Warnf(nil, "Destroyed pool still has claims",
			"Pool %q is gone, but claims remain for %s. They keep their ports, and a pool of that name created later has them again.",
			r.txn.Name, problem.Join(owners))
	}
}
