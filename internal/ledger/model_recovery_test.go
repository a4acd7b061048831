package ledger_test

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// modelRecovery is what the model knows of backups and of other ledgers.
type modelRecovery struct {
	theBackup map[string]string
	// backedUp is the claims in theBackup.
	backedUp        rawClaims
	closed, rebuilt bool
	strangers       []*stranger
}

// stranger is a state that must not be applied to the model's ledger.
type stranger struct {
	*workspace
	kind string
	// mayClose says that it cannot be told from a loss, and has not been overridden.
	mayClose bool
}

func (m *model) restoreOrRepair() {
	if m.closed {
		m.repair()
		return
	}
	witnesses := slices.DeleteFunc(slices.Clone(m.actors), func(a *actor) bool { return !m.hasUnsavedClaim(a) })
	if len(witnesses) == 0 {
		m.theBackup, m.backedUp = m.backup(), m.claims()
		return
	}
	all := m.claims()
	for _, a := range m.actors {
		for _, i := range a.state {
			if all[i.Token].Revision != i.Revision {
				m.random.Skip("a state that has lost a claim would rightly get it back")
			}
		}
	}
	m.restoreAndNotice(draw(m.random, "witness", witnesses...))
}

// hasUnsavedClaim reports whether a state has a claim, or a revision, that the backup lacks.
func (m *model) hasUnsavedClaim(a *actor) bool {
	return m.theBackup != nil && slices.ContainsFunc(slices.Collect(maps.Values(a.state)), func(i *instance) bool {
		return m.backedUp[i.Token].Revision < i.Revision
	})
}

// restoreAndNotice is P7: any state that has been applied since the backup closes the pool, whatever was overridden before.
func (m *model) restoreAndNotice(witness *actor) {
	m.restore(m.theBackup)
	m.theBackup, m.closed = nil, true
	m.disturb()
	for _, a := range m.actors {
		if a.saved != nil && a.saved.takesOver() {
			a.stop() // This is the stated limit: such a plan must be made again after a restore.
		}
	}
	for _, s := range m.strangers {
		s.mayClose = s.kind == "clone" || s.kind == "stale"
	}
	witness.copy().set().plan()
	m.expectClosed(true)
}

// repair is P7: a rebuild ends no claim, and after every state's the pool reopens once what none has is freed.
func (m *model) repair() {
	before := m.claims()
	for _, s := range m.strangers {
		if s.kind == "foreign" || s.kind == "trial" {
			m.tryRebuild(false, s.workspace).fails("State is of another ledger")
		}
	}
	for _, a := range m.actors {
		a.stop()
		if len(a.states()) > 0 {
			m.tryRebuild(false, a.workspace).ok()
		}
	}
	m.rebuild(m.platform)
	after := m.claims()
	for token, claim := range before {
		if after[token].Revision < claim.Revision && !claim.Provisional {
			m.t.Fatalf("the rebuild has dropped %+v", claim)
		}
	}
	m.release(ofWorkspaces("pay-*"))
	m.reopen(false).quiet()
	m.closed, m.rebuilt = false, true
}

// meetStranger is P10: a state that says nothing about this ledger closes nothing,
// and one that cannot be told from a loss closes it once.
func (m *model) meetStranger(a *actor) {
	if m.closed || a.applying != nil {
		m.random.Skip("the pool is closed, or state is locked")
	}
	switch kind := draw(m.random, "kind", "known", "known", "foreign", "trial", "clone", "stale", "wrong store"); {
	case kind == "wrong store":
		m.visitCopy(a)
		return
	case kind != "known":
		m.strangers = append(m.strangers, m.newStranger(a, kind))
	case len(m.strangers) == 0:
		return
	}
	s := m.strangers[rapid.IntRange(0, len(m.strangers)-1).Draw(m.random, "stranger")]
	m.t.Logf("a %s state is planned", s.kind)
	s.set().plan()
	if m.snapshot(poolName).Closure != nil {
		m.expect(fmt.Sprintf("a %s state may close the pool", s.kind), s.mayClose, true)
		m.reopen(true).quiet()
		s.mayClose = false
		// A stale state and a clone may have one token at different revisions, and the ledger remembers one.
		for _, other := range m.strangers {
			other.mayClose = other.mayClose || other != s && (other.kind == "clone" || other.kind == "stale" && m.rebuilt)
		}
	}
}

func (m *model) newStranger(a *actor, kind string) *stranger {
	s := &stranger{workspace: a.copy().asInState(), kind: kind, mayClose: kind == "clone"}
	switch kind {
	case "foreign", "trial":
		other := m.newStore()
		if kind == "trial" {
			m.defaultFile = other.String()
		}
		s.workspace = m.workspace(a.name).using(other).deliver(pool(poolName, "100-109"), web)
	case "clone":
		s.config["z"] = app("zoo", "http").at("z")
		if changed := s.config["a"]; changed.Name != "" {
			s.config["a"] = changed.label("staging")
		}
		if p := s.using(m.clone()).plan(); !p.problems.Failed() {
			p.apply()
		}
	}
	s.using(m.file)
	return s
}

// visitCopy rebuilds a state in another store, refreshes it there, and comes back.
func (m *model) visitCopy(a *actor) {
	if !m.isHealthy(a.workspace, m.claims()) {
		m.random.Skip("the copy would not be the same")
	}
	a.stop()
	a.asInState().using(m.newStore()).plan(flags{repair: ledger.Rebuild}).ok()
	m.outcome(a.run(flags{}).Reopen(m.context(), poolName, true)).quiet()
	for _, s := range []store.Store{a.store, m.file} {
		a.state = a.using(s).plan(refreshOnly).refreshed
	}
}
