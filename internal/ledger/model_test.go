package ledger_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// TestModel lets three states, two of them with one workspace name, edit, import,
// plan with and without write access, abandon plans, apply late and a call at a
// time, crash and resume. Meanwhile the ledger is restored and rebuilt, and meets
// the states of other ledgers. The pool is small enough to be often full.
//
// The ledger gets only what Terraform would give it, and really waits. A failure
// that this finds belongs in a table of rules, under a name.
func TestModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newModel(t)
			in := func(action func(*actor)) func(*rapid.T) {
				return func(*rapid.T) {
					m.settle()
					action(draw(t, "state", m.actors...))
				}
			}
			t.Repeat(map[string]func(*rapid.T){
				"edit and apply":    in(m.planAndApply),
				"save a plan":       in(m.savePlan),
				"abandon a plan":    in(m.abandonPlan),
				"apply some calls":  in(m.applyCalls),
				"apply the rest":    in(m.applySaved),
				"crash":             in(m.crash),
				"import or release": in(m.importOrRelease),
				"meet a stranger":   in(m.meetStranger),
				"wait":              func(*rapid.T) { m.pass() },
				"restore or repair": in(func(*actor) { m.restoreOrRepair() }),
				"":                  func(*rapid.T) { m.checkRecords() },
			})
		})
	})
}

// modelQuota is that of the team "pay", if the pool has teams.
const modelQuota = 6

type model struct {
	*world
	random *rapid.T
	rule   allocator.UniquePer
	teams  bool
	actors []*actor
	modelRecovery
}

// actor is a state, and what is being done with it.
type actor struct {
	*workspace
	id       int
	saved    *savedPlan
	applying *applying
	// disturbed says that something other than an abandoned plan has happened since saved was made.
	disturbed bool
}

func (a *actor) GoString() string { return fmt.Sprint(a.name, "#", a.id) }

func newModel(t *rapid.T) *model {
	definition := pool(poolName, draw(t, "ports", "100-115", "100-199"))
	definition.Definition.Static = "100-101"
	definition.Definition.Strategy = draw(t, "strategy", "hash", "lowest")
	m := &model{random: t, rule: allocator.UniquePer{Address: rapid.Bool().Draw(t, "by address")}, teams: rapid.Bool().Draw(t, "teams")}
	if m.rule.Address {
		definition.Definition.UniquePer = []string{"address"}
	}
	if m.teams {
		definition.Policy = &policy.Definition{Teams: map[string]policy.Team{"pay": {Workspaces: []string{"pay-*"}, MaxPorts: new(modelQuota)}}}
	}
	m.world = newWorld(t, definition)
	m.choose = func(count int) int { return rapid.IntRange(0, count-1).Draw(t, "next resource") }
	for id, name := range []string{"pay-1", "pay-1", "pay-2"} {
		m.actors = append(m.actors, &actor{workspace: m.workspace(name), id: id})
	}
	return m
}

func draw[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// asInState gives a workspace the configuration that its state has.
func (ws *workspace) asInState() *workspace {
	ws.set()
	for key, i := range ws.state {
		if key == i.Address {
			ws.config[key] = i.spec
		}
	}
	return ws
}

// branch returns an actor's workspace, with a configuration that differs from its state by a few edits.
func (m *model) branch(a *actor) *workspace {
	t := m.random
	if a.applying != nil {
		t.Skip("state is locked")
	}
	ws := a.asInState()
	for range rapid.IntRange(0, 3).Draw(t, "edits") {
		address := draw(t, "address", "a", "b", "c")
		name := draw(t, "name", "web", "api", fmt.Sprint(address, a.id), fmt.Sprint(address, a.id, "x"))
		s, exists := ws.config[address]
		if !exists {
			s = app(name, "http").at(address)
			s.Contiguous = draw(t, "contiguous", false, false, false, true)
		}
		s.Ports = maps.Clone(s.Ports)
		delete(ws.config, address)
		port := draw(t, "port", "http", "admin", "rtp")
		switch draw(t, "edit", "none", "add", "pin", "resize", "drop", "rename", "hosts", "remove", "move") {
		case "add":
			s.Ports[port] = ports.Block{Size: 1}
		case "pin":
			s.Ports[port] = ports.One(rapid.IntRange(100, 115).Draw(t, "number"))
		case "resize":
			s.Ports[port] = ports.Block{Size: rapid.IntRange(1, 3).Draw(t, "size")}
		case "drop":
			delete(s.Ports, port)
		case "rename":
			s.Name = name
		case "hosts":
			s.Hosts = draw(t, "hosts", nil, []string{"h1"}, []string{"h2"}, []string{"h1", "h2"})
		case "remove":
			continue
		case "move":
			s.Address = draw(t, "new address", "a", "b", "c")
		}
		ws.config[s.Address] = s
	}
	return ws
}

func (m *model) drawFlags(ws *workspace) flags {
	t := m.random
	f := flags{createFirst: rapid.Bool().Draw(t, "create first"), noRefresh: draw(t, "no refresh", false, false, false, true)}
	for _, address := range slices.Sorted(maps.Keys(ws.config)) {
		if ws.state[address] != nil && rapid.Bool().Draw(t, "replace") {
			f.replace = append(f.replace, address)
		}
	}
	f.readOnly = draw(t, "read-only", false, false, false, true)
	f.repair = draw(t, "repair", ledger.NoRepair, ledger.NoRepair, ledger.NoRepair, ledger.NoRepair, ledger.Resume)
	return f
}

// plan checks what must hold of every plan.
func (m *model) plan(a *actor, f flags) *savedPlan {
	before, claims := m.backup(), m.claims()
	p := a.plan(f)
	unchanged := m.isHealthy(a.workspace, claims) && !slices.ContainsFunc(p.changes, func(c *change) bool { return !c.needsNothing() })
	if unchanged {
		p.ok()
	}
	if f.readOnly || unchanged && !m.closed {
		m.expect("the store after a plan that may not or need not write", maps.Equal(m.backup(), before), true)
	}
	if !p.problems.Failed() && !m.closed {
		for _, c := range p.changes {
			m.checkStable(c, claims)
		}
	}
	m.checkNothingTaken(claims, a, f.repair == ledger.Resume)
	m.noteDisturbance(p)
	return p
}

// noteDisturbance has the stated exceptions to P6. A plan breaks a saved one for a resource of
// the same name if it needs a number that was picked for that. Under one workspace name, it also
// does if either gets the name from elsewhere: by a rename, an import or a resume.
func (m *model) noteDisturbance(p *savedPlan) {
	displaces := p.says("Port differs from an earlier plan") || p.says("had already picked") || p.says("Pool is full")
	for _, a := range m.actors {
		if a.saved == nil {
			continue
		}
		for _, mine := range p.changes {
			for _, theirs := range a.saved.changes {
				if mine.next == nil || theirs.next == nil || mine.next.Name != theirs.next.Name {
					continue
				}
				contested := a.name == p.workspace.name && (p.getsName(mine) || a.saved.getsName(theirs))
				a.disturbed = a.disturbed || contested || displaces
			}
		}
	}
}

func (p *savedPlan) getsName(c *change) bool {
	if c.prior == nil || c.prior.tainted {
		// A note of an earlier rename may have given it another name's claim.
		isDestroyed := func(other *change) bool {
			return other.prior != nil && other.next == nil && other.prior.Name != c.next.Name
		}
		return p.repair == ledger.Resume || c.planned.Revision > 1 && slices.ContainsFunc(p.changes, isDestroyed)
	}
	return c.replace && (c.prior.Name != c.next.Name || c.prior.Token == "")
}

// takesOver reports whether a plan may end a claim whose token its state lacks.
func (p *savedPlan) takesOver() bool {
	imports := func(c *change) bool { return c.prior != nil && c.prior.Token == "" }
	return p.repair == ledger.Resume || slices.ContainsFunc(p.changes, imports)
}

func (m *model) disturb() {
	for _, a := range m.actors {
		a.disturbed = true
	}
}

func (m *model) savePlan(a *actor) {
	ws := m.branch(a)
	if taint := draw(m.random, "taint", "", "", "", "a", "b"); ws.state[taint] != nil {
		ws.taint(taint)
	}
	a.saved = nil
	if p := m.plan(a, m.drawFlags(ws)); !p.problems.Failed() {
		a.saved = p
		isLookAlike := func(c *change) bool { return c.planned.Token != "" }
		othersApply := slices.ContainsFunc(m.actors, func(other *actor) bool { return other.applying != nil })
		a.disturbed = p.readOnly || m.closed || othersApply || slices.ContainsFunc(p.changes, isLookAlike)
	}
}

func (m *model) abandonPlan(a *actor) { m.plan(a, m.drawFlags(m.branch(a))) }

func (m *model) planAndApply(a *actor) {
	m.savePlan(a)
	m.applySaved(a)
}

// applyCall is P2 and P6: a saved plan that only other plans have followed applies.
func (m *model) applyCall(a *actor) {
	if a.saved == nil {
		return
	}
	if a.applying == nil {
		a.applying = a.saved.start()
	}
	claims := m.claims()
	more := a.applying.step(m.choose)
	if !a.disturbed {
		a.applying.ok()
	}
	m.checkNothingTaken(claims, a, a.saved.takesOver())
	m.checkQuota(claims, a.saved)
	for _, other := range m.actors {
		other.disturbed = other.disturbed || other != a
	}
	if !more {
		m.t.Logf("%#v applied: %v", a, a.applying.summaries())
		a.applying, a.saved = nil, nil
	}
}

func (m *model) applyCalls(a *actor) {
	for range rapid.IntRange(1, 4).Draw(m.random, "calls") {
		m.applyCall(a)
	}
}

// settle lets the calls that wait run out, so that none wakes in the middle of another action.
func (m *model) settle() {
	for _, a := range m.actors {
		if a.applying != nil {
			a.applying.settle()
		}
	}
}

func (m *model) applySaved(a *actor) {
	for a.saved != nil {
		m.applyCall(a)
	}
}

func (a *actor) stop() {
	if a.applying != nil {
		a.applying.kill()
	}
	a.applying, a.saved = nil, nil
}

// crash is P8: if state was not saved, one run with no edit takes back what the apply has made.
func (m *model) crash(a *actor) {
	saved, wasApplying := a.saved, a.applying != nil
	a.stop()
	// If both the state and the ledger go back, nothing records what the apply freed, and a rebuild rightly finds two owners.
	if !wasApplying || m.closed || rapid.Bool().Draw(m.random, "state was saved") {
		return
	}
	made := a.state
	a.state = maps.Clone(saved.refreshed)
	if a.disturbed || rapid.Bool().Draw(m.random, "no one resumes") {
		return
	}
	a.set()
	for _, c := range saved.changes {
		if c.next != nil {
			a.config[c.key] = *c.next
		}
	}
	m.disturb()
	m.t.Logf("%#v resumes", a)
	if resumed := a.plan(resume); !resumed.problems.Failed() {
		resumed.apply().ok()
		m.checkNoLeak(made, a)
	}
}

// importOrRelease makes a state lose a claim, as a person may.
func (m *model) importOrRelease(a *actor) {
	from := draw(m.random, "from", m.actors...)
	i := from.state[draw(m.random, "address", "a", "b", "c")]
	if i == nil || from == a || a.applying != nil || a.state[i.Address] != nil || m.closed || m.claims()[i.Token].Name != i.Name {
		m.random.Skip("there is nothing to take")
	}
	m.disturb()
	if draw(m.random, "release", false, false, true) {
		m.tryRelease(byName(i.spec))
		return
	}
	a.stop()
	a.importAs(i.spec)
}

func (m *model) pass() {
	m.wait(draw(m.random, "wait", time.Minute, 25*time.Hour, 8*day))
	for _, a := range m.actors {
		if a.saved != nil && (a.applying != nil || time.Since(a.saved.at) > 6*day) {
			a.disturbed = true
		}
	}
}
