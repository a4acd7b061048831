package ledger_test

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// rawClaim is a claim's record, read without the ledger's help.
type rawClaim struct {
	allocator.Holding
	Kind        ledger.Kind
	Name        string
	Revision    int
	Replaces    []string
	Provisional bool
}

type rawClaims map[string]rawClaim

func (m *model) claims() rawClaims {
	all := rawClaims{}
	for token, stored := range m.records("claim/") {
		var claim rawClaim
		m.check(json.Unmarshal(stored, &claim))
		all[token] = claim
	}
	return all
}

func (c rawClaims) related(x, y string) bool {
	return x == y || slices.Contains(c[x].Replaces, y) || slices.Contains(c[y].Replaces, x)
}

func (c rawClaims) isReplaced(token string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c)), func(other rawClaim) bool { return slices.Contains(other.Replaces, token) })
}

// isHealthy reports whether the ledger has each of a state's resources as it is, and no unfinished replacement of one.
func (m *model) isHealthy(ws *workspace, all rawClaims) bool {
	for _, i := range ws.state {
		for token := range all {
			if token != i.Token && all.related(token, i.Token) {
				return false
			}
		}
		if all[i.Token].Revision != i.Revision {
			return false
		}
	}
	return true
}

// checkStable is P4. Its stated exception is a tainted resource that is renamed.
func (m *model) checkStable(c *change, all rawClaims) {
	if c.prior == nil || c.next == nil || c.prior.tainted && c.prior.Name != c.next.Name || all[c.prior.Token].Revision != c.prior.Revision {
		return
	}
	for name, want := range c.next.Ports {
		was, is := c.prior.holding.Grants[name].Start, c.planned.Grants[name].Start
		if want.Start != 0 && is != want.Start || want.Start == 0 && was != 0 && is != was {
			m.t.Fatalf("port %q of %v was %d, and is planned as %d", name, c.next, was, is)
		}
	}
}

// checkNothingTaken is P3 and P6: only an import or a resume ends the claim of another state.
func (m *model) checkNothingTaken(before rawClaims, by *actor, mayTake bool) {
	after := m.claims()
	for _, other := range m.actors {
		for _, i := range other.state {
			_, had := before[i.Token]
			if _, has := after[i.Token]; had && !has && other != by && !mayTake {
				m.t.Fatalf("%#v has ended the claim of %v in %#v", by, i, other)
			}
		}
	}
}

// checkQuota is P10: no call takes the team past its quota. A replacement, which the
// ledger never refuses for that, may regain room that another took between its halves.
func (m *model) checkQuota(before rawClaims, plan *savedPlan) {
	count := func(all rawClaims) (numbers int) {
		for token, claim := range all {
			if !all.isReplaced(token) {
				numbers += claim.Numbers().Len()
			}
		}
		return numbers
	}
	replaces := slices.ContainsFunc(plan.changes, func(c *change) bool {
		return c.planned.Revision > 0 && slices.ContainsFunc(plan.changes, (*change).destroys)
	})
	unfinished := slices.ContainsFunc(slices.Collect(maps.Keys(before)), before.isReplaced)
	if after := count(m.claims()); m.teams && !replaces && !unfinished && !m.closed && after > count(before) && after > modelQuota {
		m.t.Fatalf("the team had %d ports, and now has %d", count(before), after)
	}
}

func (c *change) destroys() bool { return c.prior != nil && (c.next == nil || c.replace) }

// checkNoLeak is P8: each claim that a killed apply made is in the state by now, or has ended.
func (m *model) checkNoLeak(made state, a *actor) {
	all := m.claims()
	for _, i := range made {
		_, live := all[i.Token]
		if live && !slices.ContainsFunc(slices.Collect(maps.Values(a.state)), func(kept *instance) bool { return kept.Token == i.Token }) {
			m.t.Fatalf("%v has leaked", i)
		}
	}
}

// checkRecords is P3. While the pool is open, the ledger knows each resource of every state,
// no two states have one number, and no two claims one number or name.
func (m *model) checkRecords() {
	m.expectClosed(m.closed)
	if m.closed {
		return
	}
	all, retired := m.claims(), m.records("retired/")
	stateOf := map[string]*actor{}
	for _, a := range m.actors {
		for key, i := range a.state {
			claim, live := all[i.Token]
			stateOf[i.Token] = a
			switch {
			case i.Token == "", !live && retired[i.Token] != nil, claim.Revision > i.Revision:
			case claim.Revision != i.Revision || claim.Numbers().String() != i.holding.Numbers().String():
				m.t.Fatalf("the ledger has %v for %s of %#v, which has %v", claim, key, a, i.holding)
			}
		}
	}
	for x, first := range all {
		for y, second := range all {
			twice := m.clash(first.Holding, second.Holding) || first.Kind == second.Kind && first.Name == second.Name
			inTwoStates := stateOf[x] != nil && stateOf[y] != nil && stateOf[x] != stateOf[y]
			// A rebuild may record the halves of a replacement apart. One of them is about to be destroyed.
			halves := all.related(x, y) || m.rebuilt && stateOf[x] != nil && stateOf[x] == stateOf[y]
			if twice && (inTwoStates || !halves) && !first.Provisional && !second.Provisional {
				m.t.Fatalf("the ledger has both %+v, of %#v, and %+v, of %#v", first, stateOf[x], second, stateOf[y])
			}
		}
	}
}

func (m *model) clash(x, y allocator.Holding) bool {
	apart := m.rule.Address && len(x.Addresses) > 0 && len(y.Addresses) > 0 &&
		!slices.ContainsFunc(x.Addresses, func(address string) bool { return slices.Contains(y.Addresses, address) })
	return !apart && !x.Numbers().Intersect(y.Numbers()).Empty()
}
