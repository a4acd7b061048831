package recovery

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// admit returns the resources of each state that a rebuild of this ledger may use.
// One state may have a pool of this name in two stores, under two provider aliases.
// A state that has only another ledger's claims is a mistake, and fails.
func (g *Guard) admit(problems *problem.List, states []File) (admitted []record.State, foreign int) {
	adopted := ""
	for _, file := range states {
		if g.hasNoIdentity() && adopted == "" {
			adopted = g.ledgerOf(problems, file)
		}
		before := len(admitted)
		for _, state := range file.Resources {
			if stamp := g.txn.Private(state.Private).Stamp; stamp.Ledger == adopted || g.admitsLedger(stamp) {
				g.checkOverwrite(problems, file.Name, state)
				admitted = append(admitted, state)
			} else {
				foreign++
			}
		}
		if len(admitted) == before && !problems.Failed() {
			problems.Errorf(nil, "State is of another ledger",
				"Pool %q is unchanged, because %s was applied with another ledger than the one in %s. Check the state and the store. To add its claims all the same, use --force.",
				g.txn.Name, file.Name, g.txn.Store)
		}
	}
	return admitted, foreign
}

func (g *Guard) admitsLedger(stamp record.Stamp) bool {
	if g.hasNoIdentity() {
		return stamp.Ledger == ""
	}
	closure := g.Closure()
	return g.mayBeOurs(stamp) || closure != nil && slices.Contains(closure.Ledgers, stamp.Ledger)
}

// ledgerOf returns the ID that a pool with no identity takes from a state, or "" if that has no stamp.
func (g *Guard) ledgerOf(problems *problem.List, file File) string {
	var all, here []string
	for _, state := range file.Resources {
		stamp := g.txn.Private(state.Private).Stamp
		all = record.WithNames(all, stamp.Ledger)
		if stamp.Place == g.txn.Place() {
			here = record.WithNames(here, stamp.Ledger)
		}
	}
	switch {
	case len(here) == 1:
		return here[0]
	case len(all) == 1:
		return all[0]
	case len(all) > 1:
		problems.Errorf(nil, "State has two ledgers",
			"Pool %q is unchanged, because %s has a pool of that name in several stores, and nothing shows which belongs in %s. "+
				"Run PORTPLAN_REPAIR=rebuild terraform plan -refresh-only in that workspace, which goes by each resource's own store.", g.txn.Name, file.Name, g.txn.Store)
	}
	return ""
}

// MayBeOfClone reports whether a state contradicts a claim, with a later revision or another
// token, and has this ledger's stamp from an address at which this has never been written.
func (g *Guard) MayBeOfClone(state record.State) bool {
	t := g.txn
	claim, status := t.Compare(state)
	if status != record.Missing || claim == nil && t.Named(state.Owner) == nil {
		return false
	}
	stamp := t.Private(state.Private).Stamp
	return t.Identity().AnswersTo(stamp) && !g.hasLivedAt(stamp.Place)
}

func (g *Guard) checkOverwrite(problems *problem.List, file string, state record.State) {
	if !g.MayBeOfClone(state) || problems.Failed() {
		return
	}
	problems.Errorf(nil, "State may be of a copy of the ledger",
		"In pool %q, %s would override the claim of %s with one that was applied at another store address. "+
			"If that was a copy, as for staging, do not use this state. If it was this ledger, under another address, use portplan rebuild --force.", g.txn.Name, file, state.Owner)
}
