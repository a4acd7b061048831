package ledger_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// This file drives a ledger with the calls that Terraform makes, in the orders
// that it may make them.

// workspace is a configuration and its state.
type workspace struct {
	*world
	name   string
	store  store.Store
	config map[string]spec
	state  state
}

// state is keyed by address. A deposed object's ends in a tilde and its token.
type state map[string]*instance

// set replaces an object, or removes it if i is nil.
func (s state) set(key string, i *instance) {
	shared.Lock()
	defer shared.Unlock()
	if i == nil {
		delete(s, key)
		return
	}
	s[key] = i
}

func deposedKey(i *instance) string { return i.Address + "~" + i.Token }

// flags are those of one plan.
type flags struct {
	replace                          []string
	createFirst                      bool
	noRefresh, refreshOnly, readOnly bool
	target                           string
	repair                           ledger.Repair
}

// change is one entry of a plan.
type change struct {
	// key is prior's in state.
	key   string
	prior *instance
	// next is nil for a destroy.
	next    *spec
	replace bool
	planned ledger.Planned
	private []byte
}

func (c *change) needsNothing() bool {
	return c.next != nil && c.prior != nil && !c.replace && (c.prior.Token != "" || c.next.Pool == "") &&
		c.prior.String() == c.next.String()
}

func (c *change) String() string {
	return fmt.Sprintf("\n  %s: %v (replace %t) gets %v", c.key, c.next, c.replace, c.planned.Grants)
}

// savedPlan is a plan, whether or not it failed.
type savedPlan struct {
	outcome
	flags
	workspace *workspace
	changes   []*change
	// refreshed is the state that the apply starts from.
	refreshed state
	at        time.Time
}

func (c *change) stage() int {
	if c.next != nil && c.next.Kind == ledger.Pool {
		return 0
	}
	return 1
}

func (ws *workspace) plan(given ...flags) *savedPlan {
	p := &savedPlan{outcome: outcome{t: ws.t}, workspace: ws, refreshed: maps.Clone(ws.state), at: time.Now()}
	if len(given) > 0 {
		p.flags = given[0]
	}
	run := ws.run(p.flags)
	calls := newWalk()
	keys := slices.Concat(slices.Collect(maps.Keys(ws.config)), slices.Collect(maps.Keys(ws.state)))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if p.target != "" && key != p.target {
			continue
		}
		c := &change{key: key, prior: ws.state[key]}
		if next, configured := ws.config[key]; configured {
			c.next = &next
		}
		p.changes = append(p.changes, c)
		calls.add(c.stage(), p.planCalls(calls.ctx, run, c))
	}
	calls.finish(ws.choose)
	ws.t.Logf("%s planned %+v: %v\n  %.300v", ws.name, p.flags, p.changes, p.summaries())
	return p
}

func (p *savedPlan) planCalls(ctx context.Context, run *ledger.Run, c *change) []call {
	refresh := func() bool {
		if c.prior == nil {
			return true
		}
		run.See(c.prior.Token)
		if p.noRefresh || c.prior.Pool == "" {
			return true
		}
		reading, problems := run.Read(ctx, c.prior.state(c.prior.Private))
		refreshed := *c.prior
		if reading.Later != nil {
			refreshed = *instanceOf(reading.Later, c.prior.Address, c.prior.Applied)
			refreshed.tainted = c.prior.tainted
		}
		refreshed.Private = reading.Private
		c.prior = &refreshed
		if reading.Gone {
			c.prior = nil
		}
		p.refreshed.set(c.key, c.prior)
		return p.note(problems)
	}
	plan := func(prior *instance) bool {
		planned, problems := run.Plan(ctx, c.next.proposal(prior, c.private))
		c.planned, c.private = planned, planned.Private
		if !c.needsNothing() {
			problems.Add(planned.IfChanged)
		}
		return p.note(problems)
	}
	first := func() bool {
		c.replace = c.prior != nil && c.next != nil && (c.prior.tainted || slices.Contains(p.replace, c.key))
		switch {
		case c.prior == nil && c.next == nil, p.refreshOnly, p.repair == ledger.Rebuild, p.repair == ledger.Done:
			return false
		case c.next == nil:
			private, problems := run.PlanDelete(ctx, c.prior.state(c.prior.Private))
			c.private = private
			return p.note(problems)
		case c.prior == nil, c.prior.tainted:
			return plan(nil)
		}
		c.private = c.prior.Private
		return plan(c.prior)
	}
	second := func() bool { return !c.replace || c.prior.tainted || plan(nil) }
	return []call{refresh, first, second}
}

// applying is an apply under way.
type applying struct {
	outcome
	*walk
	plan *savedPlan
	run  *ledger.Run
}

// start begins the apply of a saved plan, in a new run.
func (p *savedPlan) start(given ...flags) *applying {
	ws := p.workspace
	a := &applying{outcome: outcome{t: ws.t}, walk: newWalk(), plan: p, run: ws.run(append(given, flags{})[0])}
	ws.state = maps.Clone(p.refreshed)
	ws.t.Cleanup(a.kill)
	for _, c := range p.changes {
		switch {
		case c.needsNothing(), c.prior == nil && c.next == nil:
		case c.next == nil && c.key != c.prior.Address:
			a.add(2, a.applyCalls(c))
		default:
			a.add(c.stage(), a.applyCalls(c))
		}
	}
	return a
}

func (p *savedPlan) apply(given ...flags) *applying {
	p.t.Helper()
	p.ok()
	a := p.start(given...)
	a.finish(p.workspace.choose)
	p.t.Logf("%s applied: %.300v", p.workspace.name, a.summaries())
	return a
}

func (a *applying) applyCalls(c *change) []call {
	ctx, ws := a.ctx, a.plan.workspace
	destroy := func(key string, private []byte) call {
		return func() bool {
			a.run.See(c.prior.Token)
			succeeded := a.note(a.run.Delete(ctx, c.prior.state(private)))
			if succeeded {
				ws.state.set(key, nil)
			}
			return succeeded
		}
	}
	if c.next == nil {
		return []call{destroy(c.key, c.private)}
	}

	next, prior := c.next.known(), c.prior
	var planned ledger.Planned
	if c.replace {
		prior = nil
	} else if prior != nil {
		planned.Private = prior.Private
	}
	replan := func() bool {
		if prior != nil {
			a.run.See(prior.Token)
		}
		var problems problem.List
		planned, problems = a.run.Plan(ctx, next.proposal(prior, planned.Private))
		problems.Add(planned.IfChanged)
		if !problems.Failed() && !agrees(c.planned, planned) {
			problems.Errorf(nil, "Inconsistent final plan", "%s was planned as %v at revision %d, and now as %v at %d",
				next.Name, c.planned.Grants, c.planned.Revision, planned.Grants, planned.Revision)
		}
		return a.note(problems)
	}
	write := func() bool {
		applied, problems := a.run.Apply(ctx, next.proposal(prior, planned.Private), next.contents(planned.Holding))
		if !problems.Failed() && next.Pool != "" && !linkAgrees(planned, applied.Token, applied.Revision) {
			panic(fmt.Sprintf("%+v was planned, and %+v applied", planned, applied))
		}
		if !problems.Failed() {
			ws.state.set(c.key, &instance{spec: next, Applied: applied, holding: planned.Holding})
		}
		return a.note(problems)
	}
	switch {
	case !c.replace:
		return []call{replan, write}
	case !a.plan.createFirst:
		return []call{destroy(c.key, c.private), replan, write}
	}

	deposed := deposedKey(c.prior)
	deposeAndReplan := func() bool {
		ws.state.set(deposed, c.prior)
		ws.state.set(c.key, nil)
		return replan()
	}
	writeOrRestore := func() bool {
		succeeded := write()
		if !succeeded {
			ws.state.set(c.key, c.prior)
			ws.state.set(deposed, nil)
		}
		return succeeded
	}
	planDestroy := func() bool {
		a.run.See(c.prior.Token)
		_, problems := a.run.PlanDelete(ctx, c.prior.state(c.prior.Private))
		return a.note(problems)
	}
	return []call{deposeAndReplan, writeOrRestore, planDestroy, destroy(deposed, nil)}
}

// agrees reports whether the apply's plan has every value that the saved one showed.
func agrees(shown, final ledger.Planned) bool {
	for name, grant := range shown.Grants {
		if final.Grants[name].Block != grant.Block {
			return false
		}
	}
	return linkAgrees(shown, final.Token, final.Revision) && (shown.Undecided || slices.Equal(shown.Spare, final.Spare))
}

func linkAgrees(shown ledger.Planned, token string, revision int) bool {
	return (shown.Token == "" || shown.Token == token) && (shown.Revision == 0 || shown.Revision == revision)
}

// importAs puts a claim in state, as terraform import does.
func (ws *workspace) importAs(s spec) *workspace {
	ws.t.Helper()
	claim, problems := ws.run(flags{}).Import(context.Background(), s.Pool, s.Owner)
	if problems.Failed() {
		ws.t.Fatalf("the import failed: %v", problems)
	}
	ws.state[s.Address] = instanceOf(claim, s.Address, ledger.Applied{})
	ws.config[s.Address] = s
	return ws
}

func (ws *workspace) taint(address string) *workspace {
	tainted := *ws.state[address]
	tainted.tainted = true
	ws.state[address] = &tainted
	return ws
}

// states returns the workspace's resources in the pool, as portplan rebuild reads them.
func (ws *workspace) states() []ledger.State {
	var states []ledger.State
	for _, key := range slices.SortedFunc(maps.Keys(ws.state), cmp.Compare) {
		i := ws.state[key]
		state := i.state(i.Private)
		for otherKey, other := range ws.state {
			if otherKey == deposedKey(other) && other.Address == key {
				state.Deposed = append(state.Deposed, other.Token)
			}
		}
		if i.Pool == poolName {
			states = append(states, state)
		}
	}
	return states
}
