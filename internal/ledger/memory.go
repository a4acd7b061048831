package ledger

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// memory is what one run has learnt about a pool. None of it is stored. It is
// changed through assign and remember, so that a retry starts clean.
type memory struct {
	// read holds the tokens that this run found in its own state.
	read map[string]bool
	// names holds each name planned.
	names map[Owner]struct{}
	// uses holds the owner for which each token was planned.
	uses map[string]use
	// freed holds what this run deleted, under the name that may inherit it.
	freed map[Owner][]*Claim

	// fresh holds each owner's new numbers. picked is those that the allocator
	// chose, and asked is those given by number.
	fresh         map[Owner][]allocator.Fresh
	promisedTo    map[int]Owner
	picked, asked ports.Set

	// planned is the pool's definition in this run, which wins over the stored one.
	planned maybe.Of[*allocator.Definition]
	// lost says what the ledger lacks, once it is found to be behind.
	lost string
	// relied says that this run has drawn a number or answered a data source.
	relied bool
	// foundBlank says that this run created the pool where no plan had held anything.
	foundBlank bool
	// warnedOfRebuild and tidied keep things to once a run.
	warnedOfRebuild, tidied bool
}

type use struct {
	by        Owner
	replacing bool
}

func newMemory() memory {
	return memory{
		read: map[string]bool{}, names: map[Owner]struct{}{}, uses: map[string]use{}, freed: map[Owner][]*Claim{},
		fresh: map[Owner][]allocator.Fresh{}, promisedTo: map[int]Owner{},
	}
}

// promise replaces the new numbers that this run has planned for an owner.
func (t *txn) promise(owner Owner, fresh []allocator.Fresh) {
	if len(fresh) == 0 && len(t.fresh[owner]) == 0 {
		return
	}
	picked, asked := t.picked.Clone(), t.asked.Clone()
	for _, old := range t.fresh[owner] {
		picked.Remove(old.Block)
		asked.Remove(old.Block)
	}
	for _, f := range fresh {
		if f.Picked {
			picked.Add(f.Block)
		} else {
			asked.Add(f.Block)
		}
		for number := range f.All() {
			remember(t, t.promisedTo, number, owner)
		}
	}
	assign(t, &t.picked, picked)
	assign(t, &t.asked, asked)
	remember(t, t.fresh, owner, fresh)
}
