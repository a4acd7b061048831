package ledger

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file tells users when a plan's numbers cannot stand.

const (
	planAgainIfApplying     = "If you are applying an earlier plan, the pool has changed since: plan again."
	planAgainIfInconsistent = "If Terraform reports an inconsistent final plan, that is the cause: plan again."
)

// warnOfLostPicks explains the "inconsistent final plan" that Terraform is
// about to report, if this is an apply. It cannot be an error, because this
// may as well be a new plan.
func (t *txn) warnOfLostPicks(problems *problem.List, p Proposal, from *Claim, result allocator.Result) {
	owner, earlier := p.owner(), map[string]hold{}
	for _, h := range t.holds[owner] {
		if h.Reason.planned() {
			earlier[h.Port] = h
		}
	}
	var moves []string
	for _, want := range p.Request.Wants {
		start, h := result.Grants[want.Name].Start, earlier[want.Name]
		was := h.Start
		if was == start {
			was = h.Was
		}
		kept := p.Prior != nil && from.Grants[want.Name].Start == start
		if start != 0 && was != 0 && was != start && want.Number.Value == 0 && !kept {
			moves = append(moves, fmt.Sprintf("%q gets %d, not %d", want.Name, start, was))
		}
	}
	if len(moves) > 0 {
		problems.Warnf(problem.Path{"ports"}, "Port differs from an earlier plan",
			"Numbers that an earlier plan picked for %s no longer serve: %s. %s", owner, problem.Join(moves), planAgainIfInconsistent)
	}
}

// warnOfOtherLedger explains the same error where a saved plan is applied
// without the ledger that has its holds, as on another CI runner.
func (t *txn) warnOfOtherLedger(problems *problem.List, result allocator.Result) {
	if t.foundBlank && slices.ContainsFunc(result.Fresh, func(f allocator.Fresh) bool { return f.Picked }) {
		assign(t, &t.foundBlank, false)
		problems.Warnf(nil, "Ports were picked during the apply",
			"No plan had held ports of pool %q in %s. That is as it should be if the plan showed them as unknown. "+
				"If it showed numbers, it was made with another ledger. %s\n\n%s", t.name, t.run.store, planAgainIfInconsistent, sharedStoreAdvice)
	}
}

// refuseDisplaced fails a plan that needs a number which it has already shown
// for another resource. The hold has changed hands, so the next plan picks another.
func (t *txn) refuseDisplaced(problems *problem.List, pool *allocator.Pool, request allocator.Request, result allocator.Result) {
	for _, f := range result.Fresh {
		for number := range f.All() {
			if !t.picked.Has(number) {
				continue
			}
			summary, advice := "Port was just picked for another resource", fmt.Sprintf("The number is now held for %q: plan again, and the other gets another.", f.Name)
			if pool != nil && pool.Pickable().Minus(t.claimed).Minus(t.picked).Minus(t.asked).Minus(result.Numbers()).Empty() {
				summary, advice = "Pool is full", fmt.Sprintf("Pool %q has no other free port among its %d. Widen its ports, or free some first.", t.name, pool.Ports().Len())
			}
			problems.Errorf(request.PathOf(f.Name), summary,
				"%q needs port %d, which this plan had already picked for %s. %s", f.Name, number, t.promisedTo[number], advice)
			return
		}
	}
}
