package placement

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// This file reads an owner's holds.

// signatureOf tells apart the requests of one owner.
func signatureOf(request allocator.Request) string {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, request.Roles, request.Contiguous, request.Addresses)
	for _, want := range request.Wants {
		fmt.Fprint(sum, want.Name, want.Number, want.Size, want.Protocols, want.Shape)
	}
	return fmt.Sprintf("%x", sum.Sum32())
}

func (p *Placer) hasHold(owner record.Owner, matches func(record.Hold) bool) bool {
	return slices.ContainsFunc(p.txn.Holds()[owner], matches)
}

// preferred returns where each of an owner's ports should go again: where a plan
// of the same request put it, or else the latest plan, or else where it was.
func (p *Placer) preferred(owner record.Owner, signature string) map[string]int {
	holds := p.holdsByRelevance(owner, signature)
	// If one of a plan's holds is lost, drop them all: its ports may have to be adjacent. They share an Order.
	brokenPlans := map[int]bool{}
	for _, h := range holds {
		if h.Planned() && p.yields(owner, h) {
			brokenPlans[h.Order] = true
		}
	}
	stands := func(h record.Hold) bool {
		if h.Planned() {
			return !brokenPlans[h.Order]
		}
		return !p.yields(owner, h)
	}
	starts := map[string]int{}
	for _, h := range holds {
		if h.Port != "" && stands(h) {
			starts[h.Port] = h.Start
		}
	}
	return starts
}

// holdsByRelevance puts last the holds that say most about a request.
func (p *Placer) holdsByRelevance(owner record.Owner, signature string) []record.Hold {
	relevance := func(h record.Hold) int {
		switch {
		case !h.Planned():
			return 0
		case h.For != signature:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(p.txn.Holds()[owner]), func(x, y record.Hold) int {
		return cmp.Or(cmp.Compare(relevance(x), relevance(y)), cmp.Compare(x.Order, y.Order))
	})
}

// yields reports whether a hold gives way to another owner's. A plan's live hold
// never does, not even to a pin: of two plans, the one applied first succeeds.
func (p *Placer) yields(owner record.Owner, h record.Hold) bool {
	switch {
	case p.txn.Expired(h):
		return p.heldSince(owner, h, 0)
	case h.Planned():
		return false
	}
	return p.heldSince(owner, h, h.Order)
}

// heldSince reports whether another owner has a clashing hold of a later order.
func (p *Placer) heldSince(owner record.Owner, h record.Hold, order int) bool {
	for other := range p.txn.Held().Meetings(p.UniquePer(), h.Block, h.Use) {
		if other.Who.Owner != owner && other.Who.Order > order {
			return true
		}
	}
	return false
}

// withoutHeld leaves out the blocks that a live hold would give an owner again.
func (p *Placer) withoutHeld(owner record.Owner, fresh []allocator.Fresh) []allocator.Fresh {
	held := map[ports.Block]bool{}
	for _, h := range p.txn.Holds()[owner] {
		held[h.Block] = held[h.Block] || !p.txn.Expired(h)
	}
	return slices.DeleteFunc(slices.Clone(fresh), func(f allocator.Fresh) bool { return held[f.Block] })
}
