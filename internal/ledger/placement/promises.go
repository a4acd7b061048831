package placement

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
)

// promises is the new numbers that this run has planned.
type promises struct {
	byOwner map[record.Owner][]allocator.Fresh
	// asked indexes those that an owner certainly needs, and picked the rest.
	asked, picked allocator.Occupancy[promise]
}

// promise is whose a number is in this run.
type promise struct {
	owner record.Owner
	// movable says that another number would have done.
	movable bool
}

// promise replaces the new numbers that this run has planned for an owner.
func (p *Placer) promise(owner record.Owner, fresh []allocator.Fresh) {
	old := p.byOwner[owner]
	if len(fresh) == 0 && len(old) == 0 {
		return
	}
	p.set(owner, fresh)
	p.txn.OnUndo(func() { p.set(owner, old) })
}

func (p *promises) set(owner record.Owner, fresh []allocator.Fresh) {
	for _, old := range p.byOwner[owner] {
		p.indexOf(old).Remove(promise{owner, old.Picked}, old.Block)
	}
	p.byOwner[owner] = fresh
	for _, f := range fresh {
		p.indexOf(f).Add(promise{owner, f.Picked}, f.Block, f.Use)
	}
}

func (p *promises) indexOf(f allocator.Fresh) *allocator.Occupancy[promise] {
	if f.Picked || f.UseUnknown {
		return &p.picked
	}
	return &p.asked
}
