package placement

import (
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// This file writes holds.

const (
	// crowded is the count of unheld ports below which every plan renews its
	// holds, so that an abandoned plan's are taken before its own.
	crowded = 64
	// maxOpenPlans is how many different plans of one resource keep their holds.
	maxOpenPlans = 32
)

func (p *Placer) newHold(port string, block ports.Block, use allocator.Use, why record.Reason) record.Hold {
	t := p.txn
	return record.Hold{Port: port, Block: block, Use: use, Reason: why, Workspace: t.Workspace, At: t.Now().Unix(), Order: t.NextOrder()}
}

// holdForPlan holds a plan's new numbers, unless an earlier plan of the same request did.
func (p *Placer) holdForPlan(owner record.Owner, signature string, fresh []allocator.Fresh) {
	var others, earlier []record.Hold
	earlierOf := map[string]record.Hold{}
	for _, h := range p.txn.Holds()[owner] {
		if h.For != signature {
			others = append(others, h)
			continue
		}
		earlier = append(earlier, h)
		earlierOf[h.Port] = h
	}
	wanted := make([]record.Hold, len(fresh))
	for i, f := range fresh {
		h := p.newHold("", f.Block, f.Use, record.HeldForPlan)
		h.For = signature
		if f.Picked || f.FromOldPool {
			h.Port = f.Name
			h.Was = otherStart(earlierOf[f.Name], f.Start)
		}
		wanted[i] = h
	}
	stillServes := func(old, want record.Hold) bool {
		return old.Port == want.Port && old.Block == want.Block && p.txn.Age(old.At) < record.Renewal && !p.heldSince(owner, old, old.Order)
	}
	if !slices.EqualFunc(earlier, wanted, stillServes) || p.isCrowded() {
		p.txn.PutHolds(owner, append(withoutOldestPlans(others), wanted...))
	}
}

func (p *Placer) isCrowded() bool {
	pool := p.pool()
	return pool == nil || pool.Pickable().Without(p.txn.Claimed().Numbers(), p.txn.Held().Numbers()).Len() < crowded
}

// otherStart returns a start, other than the given one, that a plan has shown for a hold's port.
func otherStart(h record.Hold, start int) int {
	if h.Start != start {
		return h.Start
	}
	return h.Was
}

// withoutOldestPlans leaves room for the holds of one more plan.
func withoutOldestPlans(holds []record.Hold) []record.Hold {
	var orders []int
	for _, h := range holds {
		if h.Planned() {
			orders = append(orders, h.Order) // A plan's holds have one order.
		}
	}
	slices.Sort(orders)
	orders = slices.Compact(orders)
	if len(orders) < maxOpenPlans {
		return holds
	}
	newestDropped := orders[len(orders)-maxOpenPlans]
	return slices.DeleteFunc(holds, func(h record.Hold) bool { return h.Planned() && h.Order <= newestDropped })
}

// expirePicks lets an owner's picks of a number give way to another's hold.
func (p *Placer) expirePicks(owner record.Owner, number int) {
	holds := slices.Clone(p.txn.Holds()[owner])
	for i, h := range holds {
		if h.Has(number) {
			holds[i].At = p.txn.Now().Add(-record.HoldLifetime).Unix()
		}
	}
	p.txn.PutHolds(owner, holds)
}

// Free holds, for an owner, those of a holding's numbers that none of the claims
// in keptBy has. Others then get them last, and the owner gets them back.
func (p *Placer) Free(owner record.Owner, holding allocator.Holding, keptBy ...*record.Claim) {
	given := holding.Numbers().Minus(record.NumbersOf(keptBy...))
	nameless := given.Clone()
	holds := slices.Clone(p.txn.Holds()[owner])
	for _, name := range slices.Sorted(maps.Keys(holding.Grants)) {
		if block := holding.Grants[name].Block; given.Covers(block) {
			holds = append(holds, p.newHold(name, block, holding.UseOf(name), record.HeldAsFreed))
			nameless.Remove(block)
		}
	}
	for block := range nameless.Blocks() {
		holds = append(holds, p.newHold("", block, holding.UseOf(""), record.HeldAsFreed))
	}
	p.txn.PutHolds(owner, holds)
}

// HoldExpected makes later runs too pick last what a renamed pool had given under its old name.
func (p *Placer) HoldExpected() {
	p.Free(p.txn.Owner(), allocator.Holding{Spare: slices.Collect(p.expected.Blocks())})
}

// DropHolds drops those of an owner's holds that a new claim of some numbers has made needless.
func (p *Placer) DropHolds(owner record.Owner, claimed ports.Set) {
	p.txn.PutHolds(owner, slices.DeleteFunc(slices.Clone(p.txn.Holds()[owner]), func(h record.Hold) bool {
		return h.Planned() || claimed.Covers(h.Block)
	}))
}
