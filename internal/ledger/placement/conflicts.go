package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file tells users when a plan's numbers cannot stand, or may not.

// warnOfLostPicks explains the "inconsistent final plan" that Terraform is
// about to report, if this is an apply. It cannot be an error, because this
// may as well be a new plan.
func (p *Placer) warnOfLostPicks(problems *problem.List, d Draft) {
	earlier := map[string]record.Hold{}
	for _, h := range p.holdsByRelevance(d.demand.Owner, d.signature) {
		if h.Planned() {
			earlier[h.Port] = h
		}
	}
	var moves []string
	for _, want := range d.demand.Request.Wants {
		start := d.Grants[want.Name].Start
		was := otherStart(earlier[want.Name], start)
		if start != 0 && was != 0 && want.Number.Value == 0 && (d.demand.From == nil || !d.demand.From.Numbers().Has(start)) {
			moves = append(moves, fmt.Sprintf("%q gets %d, not %d", want.Name, start, was))
		}
	}
	if len(moves) > 0 {
		problems.Warnf(d.demand.Owner.PortsArgument(), "Port differs from an earlier plan",
			"Numbers that an earlier plan picked for %s no longer serve: %s. %s", d.demand.Owner, problem.Join(moves), advice.PlanAgainIfInconsistent)
	}
}

// warnOfContests names the unheld picks that would have gone elsewhere, but for another pick of this run.
func (p *Placer) warnOfContests(problems *problem.List, owner record.Owner, unheld []allocator.Fresh) {
	var contests []string
	for _, f := range unheld {
		for _, number := range f.Passed {
			if rivals := p.picked.At(number); len(rivals) > 0 {
				contests = append(contests, fmt.Sprintf("%q gets %d because %s took %d first", f.Name, f.Start, rivals[0].Who.owner, number))
				break
			}
		}
	}
	if len(contests) == 0 {
		return
	}
	hint := ""
	if p.pool().Strategy() == allocator.Lowest {
		hint = " Picks compete far less in a pool whose strategy is hash."
	}
	problems.Warnf(owner.PortsArgument(), "Two picks competed",
		"For %s, %s. The apply may reach the two in the other order. It then fails with an inconsistent final plan, and records neither: "+
			"plan and apply again. To be sure the first time, plan with write access, or pin one of them.%s", owner, problem.Join(contests), hint)
}

// describe names one of a draft's ports, for the start of a sentence.
func (d Draft) describe(f allocator.Fresh) string {
	if d.demand.Owner.Kind == record.KindPort {
		return fmt.Sprintf("Port %q", d.demand.Owner.Name)
	}
	return strconv.Quote(f.Name)
}

// refuseContested fails a plan in which one resource brings a number that another
// brings too, or pins. Which of their ports moves is for the user to say.
func (p *Placer) refuseContested(problems *problem.List, d Draft) {
	for _, f := range d.Fresh {
		if !f.FromOldPool || f.UseUnknown {
			continue
		}
		for other := range p.asked.Meetings(p.UniquePer(), f.Block, f.Use) {
			problems.Errorf(d.demand.Request.PathOf(f.Name), "Port is taken",
				"%s brings port %d to pool %q, and %s needs it too in this same plan. Pin one of the two to another number. "+
					"Or apply first the one that is to have it: a port that then changes pool gets another.", d.describe(f), other.Start, p.txn.Name, other.Who.owner)
			break
		}
	}
}

// refuseDisplaced fails a plan that needs a number which it has already shown
// for another resource. That pick gives way, so the next plan succeeds.
func (p *Placer) refuseDisplaced(problems *problem.List, d Draft) {
	for _, f := range d.Fresh {
		for other := range p.picked.Meetings(p.UniquePer(), f.Block, f.Use) {
			if f.UseUnknown || !other.Who.movable {
				continue
			}
			p.expirePicks(other.Who.owner, other.Start)
			if !problems.Failed() {
				summary, wayOut := p.adviseOnDisplaced(f, d.Result)
				problems.Errorf(d.demand.Request.PathOf(f.Name), summary,
					"%s needs port %d, which this plan had already picked for %s. %s", d.describe(f), other.Start, other.Who.owner, wayOut)
			}
		}
	}
}

func (p *Placer) adviseOnDisplaced(f allocator.Fresh, result allocator.Result) (summary, wayOut string) {
	summary = "Port was just picked for another resource"
	rule, pool := p.UniquePer(), p.pool()
	used := []ports.Set{p.txn.Claimed().Clashing(rule, f.Use), p.picked.Clashing(rule, f.Use), p.asked.Clashing(rule, f.Use), result.Numbers()}
	switch {
	case pool != nil && pool.Pickable().Without(used...).Empty():
		return "Pool is full", fmt.Sprintf("Pool %q has no other free port among its %d. Widen its ports, or free some first: portplan workspaces shows who has them.",
			p.txn.Name, pool.Ports().Len())
	case p.txn.ReadOnly():
		return summary, "A read-only plan cannot hold the number for the next one. Make the other resource depend on this one, " +
			"or list the number in the pool's static, so that it is never picked."
	}
	return summary, "The number is now held for this one: plan again, and the other gets another. " +
		"If it has nowhere else to go, pin one of the two to another number, or widen the pool."
}

// heaviest names the workspaces that have claimed the most of some numbers.
func (p *Placer) heaviest(among ports.Set) string {
	const mostShown = 3
	counts := map[string]int{}
	for block := range among.Intersect(p.txn.Claimed().Numbers()).Blocks() {
		for m := range p.txn.Claimed().Meetings(allocator.UniquePer{}, block, allocator.Use{}) {
			counts[m.Who.Workspace] += m.Size
		}
	}
	delete(counts, "")
	names := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(cmp.Compare(counts[y], counts[x]), cmp.Compare(x, y)) })
	names = names[:min(mostShown, len(names))]
	for i, name := range names {
		names[i] = fmt.Sprintf("%q (%d)", name, counts[name])
	}
	return problem.Join(names)
}
