package ledger_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// TestModel lets three workspaces edit, plan, abandon plans, apply a call at a
// time and crash, in a pool small enough to be often full.
func TestModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		w := &world{fixture: newFixture(t, allocator.Definition{
			Ports: "100-115", Static: "100-101", Strategy: rapid.SampledFrom([]string{"hash", "lowest"}).Draw(rt, "strategy"),
		})}
		for id := range 3 {
			w.workspaces = append(w.workspaces, &workspace{id: id, config: map[string]spec{}, state: map[string]*instance{}})
		}
		in := func(action func(*rapid.T, *workspace)) func(*rapid.T) {
			return func(rt *rapid.T) { action(rt, w.workspaces[rapid.IntRange(0, 2).Draw(rt, "workspace")]) }
		}
		rt.Repeat(map[string]func(*rapid.T){
			"edit and apply": in(func(rt *rapid.T, ws *workspace) { ws.edit(rt); w.planAndApply(rt, ws) }),
			"edit and plan":  in(func(rt *rapid.T, ws *workspace) { ws.edit(rt); w.savePlan(rt, ws) }),
			"abandon a plan": in(func(rt *rapid.T, ws *workspace) { ws.edit(rt); w.plan(rt, ws); ws.revert() }),
			"apply a call":   in(w.applySavedCall),
			"apply the rest": in(w.applySaved),
			"crash":          in(func(_ *rapid.T, ws *workspace) { ws.applying, ws.saved = nil, nil }),
			"wait": func(rt *rapid.T) {
				w.clock = w.clock.Add(rapid.SampledFrom([]time.Duration{time.Hour, 25 * time.Hour, 8 * 24 * time.Hour}).Draw(rt, "wait"))
			},
			"": w.checkOwnership,
		})
	})
}

type world struct {
	*fixture
	workspaces []*workspace
}

type workspace struct {
	id     int
	config map[string]spec
	state  map[string]*instance
	saved  []*change
	// usurped says that a name in the saved plan has since been claimed
	// elsewhere. That uses up its holds, and with them the advice to plan again.
	usurped  bool
	savedAt  time.Time
	applying [][]step
}

func drawFrom(t *rapid.T, label string, values ...string) string {
	return rapid.SampledFrom(values).Draw(t, label)
}

func (ws *workspace) edit(t *rapid.T) {
	if len(ws.applying) > 0 {
		t.Skip("state is locked")
	}
	for range rapid.IntRange(0, 3).Draw(t, "edits") {
		address := drawFrom(t, "address", "a", "b", "c")
		name := drawFrom(t, "name", "web", "api", "db", fmt.Sprint(address, ws.id), fmt.Sprint(address, ws.id, "x"))
		s, exists := ws.config[address]
		if s.ports = maps.Clone(s.ports); !exists {
			s = spec{workspace: ws.id, name: name, ports: map[string]ports.Block{"http": {Size: 1}}, contiguous: rapid.IntRange(0, 3).Draw(t, "contiguous") == 0}
		}
		switch port := drawFrom(t, "port", "http", "admin", "rtp"); drawFrom(t, "edit", "add", "add", "pin", "resize", "drop", "rename", "remove", "move") {
		case "add":
			s.ports[port] = ports.Block{Size: 1}
		case "pin":
			s.ports[port] = ports.One(rapid.IntRange(100, 115).Draw(t, "number"))
		case "resize":
			s.ports[port] = ports.Block{Size: rapid.IntRange(1, 3).Draw(t, "size")}
		case "drop":
			delete(s.ports, port)
		case "rename":
			s.name = name
		case "remove":
			delete(ws.config, address)
			continue
		case "move":
			delete(ws.config, address)
			address = drawFrom(t, "new address", "a", "b", "c")
		}
		ws.config[address] = s
	}
}

func (ws *workspace) plansName(name string) bool {
	return slices.ContainsFunc(ws.saved, func(c *change) bool { return c.next != nil && c.next.name == name })
}

func (ws *workspace) revert() {
	ws.config = map[string]spec{}
	for address, i := range ws.state {
		ws.config[address] = i.spec
	}
}

// changes compares configuration with state, and picks what to replace.
func (ws *workspace) changes(t *rapid.T) []*change {
	var changes []*change
	for _, address := range []string{"a", "b", "c"} {
		c := &change{address: address, prior: ws.state[address], createFirst: rapid.Bool().Draw(t, "create_before_destroy")}
		if next, configured := ws.config[address]; configured {
			c.next = &next
		}
		if c.prior != nil && c.next != nil {
			how := drawFrom(t, "replace", "no", "no", "no", "-replace", "taint")
			c.replace, c.prior.tainted = how != "no", how == "taint"
			c.needsNothing = !c.replace && fmt.Sprint(c.prior.spec) == fmt.Sprint(*c.next)
		}
		if c.prior != nil || c.next != nil {
			changes = append(changes, c)
		}
	}
	return changes
}

func (w *world) runPlan(t *rapid.T, changes []*change, refresh bool) (problems problem.List) {
	run := w.run()
	var queues [][]step
	for _, c := range changes {
		queues = append(queues, planCalls(run, c, refresh, &problems))
	}
	for len(queues) > 0 {
		queues = interleave(t, queues)
	}
	t.Logf("planned %v: %v", changes, problems)
	return problems
}

// plan returns nil for a plan that fails.
func (w *world) plan(t *rapid.T, ws *workspace) []*change {
	changes, refresh := ws.changes(t), rapid.IntRange(0, 4).Draw(t, "refresh") > 0
	if problems := w.runPlan(t, changes, refresh); problems.Failed() {
		if !slices.ContainsFunc(changes, func(c *change) bool { return !c.needsNothing }) {
			t.Fatalf("a plan with no changes failed: %v", problems)
		}
		return nil
	}
	for _, c := range changes {
		checkStable(t, c)
	}
	return changes
}

// checkStable is P4. Renaming a tainted resource is its stated exception.
func checkStable(t *rapid.T, c *change) {
	if c.prior == nil || c.next == nil || c.prior.tainted && c.prior.name != c.next.name {
		return
	}
	for name, want := range c.next.ports {
		was, is := c.prior.holding.Grants[name].Start, c.planned.Grants[name].Start
		if want.Start != 0 && is != want.Start || want.Start == 0 && was != 0 && is != was {
			t.Fatalf("port %q of %+v was %d, and is planned as %d", name, *c.next, was, is)
		}
	}
}

func (w *world) savePlan(t *rapid.T, ws *workspace) {
	ws.saved, ws.savedAt, ws.usurped = w.plan(t, ws), w.clock, false
}

func (w *world) startApply(ws *workspace, changes []*change, fail func(problem.List)) {
	run := w.run()
	for _, c := range changes {
		if !c.needsNothing {
			ws.applying = append(ws.applying, applyCalls(run, c, ws.state, fail))
		}
	}
}

// planAndApply checks that a plan which nothing disturbs is repeatable, and applies.
func (w *world) planAndApply(t *rapid.T, ws *workspace) {
	changes := w.plan(t, ws)
	if changes == nil {
		ws.revert()
		return
	}
	var again []*change
	for _, c := range changes {
		again = append(again, new(*c))
	}
	if !w.runPlan(t, again, true).Failed() {
		for i, c := range changes {
			if !sameNumbers(c.planned, again[i].planned) {
				t.Fatalf("%+v was planned as %v, then as %v", *c.next, c.planned, again[i].planned)
			}
		}
		w.startApply(ws, changes, func(problems problem.List) { t.Fatalf("an undisturbed apply failed: %v", problems) })
		ws.saved = nil
		w.applySaved(t, ws)
	}
}

// applySavedCall is P2: a saved plan gives its numbers, or says to plan again.
func (w *world) applySavedCall(t *rapid.T, ws *workspace) {
	if len(ws.applying) == 0 {
		w.startApply(ws, ws.saved, func(problems problem.List) {
			remembered := !ws.usurped && w.clock.Sub(ws.savedAt) < 21*24*time.Hour
			if remembered && !strings.Contains(strings.ToLower(fmt.Sprint(problems)), "plan again") {
				t.Fatalf("an apply failed with no advice to plan again: %v", problems)
			}
		})
	}
	if len(ws.applying) > 0 {
		ws.applying = interleave(t, ws.applying)
	}
	if len(ws.applying) == 0 {
		ws.saved = nil
	}
}

func (w *world) applySaved(t *rapid.T, ws *workspace) {
	for w.applySavedCall(t, ws); len(ws.applying) > 0; {
		w.applySavedCall(t, ws)
	}
}

// checkOwnership is P3: the ledger has no number twice, and has every port in any state.
func (w *world) checkOwnership(t *rapid.T) {
	claims, problems := w.run().List(context.Background(), poolName, ledger.Service, nil)
	if problems.Failed() {
		t.Fatal(problems)
	}
	var all ports.Set
	byToken := map[string]*ledger.Claim{}
	for _, claim := range claims {
		if twice := all.Intersect(claim.Numbers()); !twice.Empty() {
			t.Fatalf("%s has %s, and so has another", claim.Owner, twice)
		}
		all, byToken[claim.Token] = all.Union(claim.Numbers()), claim
	}
	for _, ws := range w.workspaces {
		for address, i := range ws.state {
			for _, other := range w.workspaces {
				other.usurped = other.usurped || other != ws && other.plansName(i.name)
			}
			if claim := byToken[i.Token]; claim != nil && sameNumbers(claim.Holding, i.holding) {
				continue
			}
			// Only a successor in the same workspace may have taken the claim.
			if !slices.ContainsFunc(slices.Collect(maps.Values(ws.state)), func(other *instance) bool { return other != i && other.name == i.name }) {
				t.Fatalf("the ledger has lost %+v of workspace %d", *i, ws.id)
			}
			delete(ws.state, address)
		}
	}
}
