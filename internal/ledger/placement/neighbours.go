package placement

import (
	"fmt"
	"iter"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// neighbourhood is the pool as one owner sees it.
type neighbourhood struct {
	*Placer
	owner record.Owner
	// own is the claim that the owner continues, or nil.
	own  *record.Claim
	rule allocator.UniquePer
}

// allocate serves a request among everything else in the pool.
func (p *Placer) allocate(pool *allocator.Pool, owner record.Owner, own *record.Claim, request allocator.Request) (allocator.Result, problem.List) {
	p.promise(owner, nil)
	request.Owner = owner.String()
	if own != nil && !request.ChangesPool {
		request.Owned = own.Holding
	}
	n := neighbourhood{p, owner, own, p.UniquePer()}
	return allocator.Allocate(pool, request, allocator.Neighbours{
		Against: n.against, Rank: p.rank, Owner: n.describeRival, Heaviest: p.heaviest, WouldClash: n.wouldClash,
	})
}

func (n neighbourhood) wouldClash(rule allocator.UniquePer, block ports.Block, use allocator.Use) bool {
	n.rule = rule
	return n.firstRival(block, use).who != ""
}

func (n neighbourhood) against(use allocator.Use) allocator.Rivals {
	t := n.txn
	// Where the owner has numbers itself, only what others have there counts.
	taken := t.Claimed().Clashing(n.rule, use)
	taken.AddAll(t.Reserved().Clashing(n.rule, use))
	for block := range n.ownNumbers().Blocks() {
		taken.Remove(block)
		for r := range n.rivals(block, use) {
			taken.Add(r.Block)
		}
	}
	// The owner's earlier picks are no obstacle to it. What it has freed still is.
	held := t.Held().Clashing(n.rule, use)
	for _, own := range t.Holds()[n.owner] {
		held.Remove(own.Block)
		for other := range t.Held().Meetings(n.rule, own.Block, use) {
			if other.Who.Owner != n.owner || !other.Who.Planned {
				held.Add(other.Block)
			}
		}
	}
	held.AddAll(n.expected)
	held.AddAll(t.MissedNumbers().Clashing(n.rule, use))
	asked := n.asked.Clashing(n.rule, use)
	taken.AddAll(asked)
	return allocator.Rivals{Taken: taken, Asked: asked, Promised: n.picked.Clashing(n.rule, use), Held: held}
}

// rank orders held numbers: the lowest is picked first.
func (p *Placer) rank(number int) (order int) {
	if p.txn.MissedNumbers().Numbers().Has(number) {
		return p.txn.NextOrder()
	}
	for _, occupant := range p.txn.Held().At(number) {
		order = max(order, occupant.Who.Order)
	}
	return order
}

// ownNumbers returns those of the owner's claim, and of the claims that it shares with.
func (n neighbourhood) ownNumbers() ports.Set {
	if n.own == nil {
		return ports.Set{}
	}
	return record.NumbersOf(append(n.txn.Family(n.own), n.own)...)
}

// rival is numbers that another owner has, and a description of that owner.
type rival struct {
	ports.Block
	who string
}

// rivals yields whoever else has claimed or reserved a part of a block.
func (n neighbourhood) rivals(block ports.Block, use allocator.Use) iter.Seq[rival] {
	return func(yield func(rival) bool) {
		for m := range n.txn.Claimed().Meetings(n.rule, block, use) {
			if !m.Who.SharesWith(n.own) && !yield(rival{m.Block, m.Who.Describe(m.Start) + record.OnAddress(m.Address) + advice.Elsewhere(m.Who, n.txn.Workspace)}) {
				return
			}
		}
		for m := range n.txn.Reserved().Meetings(n.rule, block, use) {
			who := fmt.Sprintf("a resource that is being replaced by %s%s (for at most %.0f minutes)", m.Who.Heir, record.OnAddress(m.Address), record.Reservation.Minutes())
			if !m.Who.Claim.SharesWith(n.own) && !yield(rival{m.Block, who}) {
				return
			}
		}
	}
}

// firstRival is the first of rivals, or else of those that this run has planned. It may be zero.
func (n neighbourhood) firstRival(block ports.Block, use allocator.Use) rival {
	for r := range n.rivals(block, use) {
		return r
	}
	for _, planned := range []*allocator.Occupancy[promise]{&n.asked, &n.picked} {
		for m := range planned.Meetings(n.rule, block, use) {
			if m.Who.owner != n.owner {
				return rival{m.Block, fmt.Sprintf("%s in this same plan%s", m.Who.owner, record.OnAddress(m.Address))}
			}
		}
	}
	return rival{}
}

func (n neighbourhood) describeRival(number int, use allocator.Use) string {
	return n.firstRival(ports.One(number), use).who
}

// LossOf says which number of a destroyed claim its heir can no longer have, or returns "".
func (p *Placer) LossOf(claim *record.Claim, heir record.Owner) string {
	n := neighbourhood{p, heir, claim, p.UniquePer()}
	for block, use := range claim.Uses() {
		if pool := p.pool(); pool != nil && !pool.Ports().Covers(block) {
			return fmt.Sprintf("the pool gave up %s", block)
		}
		if r := n.firstRival(block, use); r.who != "" {
			return fmt.Sprintf("port %d went to %s", r.Start, r.who)
		}
	}
	return ""
}
