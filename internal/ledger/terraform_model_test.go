package ledger_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file drives a ledger with the calls that Terraform makes, in the orders
// that it may make them.

const poolName = "nodes"

// spec is a resource's configuration. A zero Start asks for any number.
type spec struct {
	workspace  int
	name       string
	ports      map[string]ports.Block
	contiguous bool
}

func (s spec) proposal(prior *instance, replaces string) ledger.Proposal {
	p := ledger.Proposal{
		Pool: poolName, Kind: ledger.Service, Name: maybe.Known(s.name), Replaces: replaces,
		Request:     allocator.Request{Seed: s.name, Contiguous: s.contiguous},
		Fingerprint: func() ledger.Fingerprint { return ledger.Fingerprint{"all": fmt.Sprint(s)} },
	}
	for _, name := range slices.Sorted(maps.Keys(s.ports)) {
		p.Request.Wants = append(p.Request.Wants, allocator.Want{
			Name: name, At: problem.Path{"ports", name}, Protocols: ports.TCP,
			Number: maybe.Known(s.ports[name].Start), Size: maybe.Known(s.ports[name].Size),
		})
	}
	if prior != nil {
		p.Prior = new(prior.state())
	}
	return p
}

// instance is a resource in state.
type instance struct {
	spec
	ledger.Applied
	holding allocator.Holding
	tainted bool
}

func (i *instance) state() ledger.State {
	return ledger.State{
		Pool: poolName, Owner: ledger.Owner{Kind: ledger.Service, Name: i.name}, Token: i.Token, Revision: i.Revision,
		Contents: func() ledger.Contents { return ledger.Contents{Holding: i.holding, Detail: []byte("{}")} },
	}
}

// change is one resource's entry in a saved plan.
type change struct {
	address string
	prior   *instance
	// next is nil for a destroy.
	next         *spec
	replace      bool
	createFirst  bool
	planned      allocator.Holding
	needsNothing bool
}

func (c *change) String() string {
	return fmt.Sprintf("\n%s: %v to %v (replace %t) gets %v", c.address, c.prior, c.next, c.replace, c.planned)
}

// step is one call to the provider. It returns false to end its resource's calls.
type step func() bool

// interleave runs one call of one resource, as Terraform's parallel walk might.
func interleave(t *rapid.T, queues [][]step) [][]step {
	i := rapid.IntRange(0, len(queues)-1).Draw(t, "next resource")
	if ok := queues[i][0](); ok && len(queues[i]) > 1 {
		queues[i] = queues[i][1:]
		return queues
	}
	return slices.Delete(queues, i, i+1)
}

// planCalls returns the calls of a plan for one resource.
func planCalls(run *ledger.Run, c *change, refresh bool, problems *problem.List) []step {
	ctx, token := context.Background(), ""
	plan := func(prior *instance) step {
		return func() bool {
			planned, found := run.Plan(ctx, c.next.proposal(prior, token))
			problems.Add(found)
			c.planned, token = planned.Holding, planned.Token
			return !found.Failed()
		}
	}
	var calls []step
	if c.prior != nil && refresh {
		calls = append(calls, func() bool {
			_, found := run.Read(ctx, c.prior.state())
			problems.Add(found)
			return !found.Failed()
		})
	}
	switch {
	case c.next == nil:
		return append(calls, func() bool { problems.Add(run.PlanDelete(ctx, c.prior.state())); return true })
	case c.prior == nil, c.prior.tainted:
		return append(calls, plan(nil))
	case c.replace:
		return append(calls, plan(c.prior), plan(nil))
	}
	return append(calls, plan(c.prior))
}

// applyCalls returns the calls of an apply for one resource. They write to
// state, and pass fail whatever ends them.
func applyCalls(run *ledger.Run, c *change, state map[string]*instance, fail func(problem.List)) []step {
	ctx, prior := context.Background(), c.prior
	if c.replace {
		prior = nil
	}
	succeeded := func(problems problem.List) bool {
		if problems.Failed() {
			fail(problems)
		}
		return !problems.Failed()
	}
	replan := func() bool {
		planned, problems := run.Plan(ctx, c.next.proposal(prior, ""))
		if !problems.Failed() && !sameNumbers(planned.Holding, c.planned) {
			problems.Errorf(nil, "Inconsistent final plan", "%+v was planned as %v, and now as %v", *c.next, c.planned, planned.Holding)
		}
		return succeeded(problems)
	}
	write := func() bool {
		applied, problems := run.Apply(ctx, c.next.proposal(prior, ""), ledger.Contents{Holding: c.planned, Detail: []byte("{}")})
		if !problems.Failed() {
			state[c.address] = &instance{spec: *c.next, Applied: applied, holding: c.planned}
		}
		return succeeded(problems)
	}
	destroy := func() bool {
		if state[c.address] == c.prior {
			delete(state, c.address)
		}
		return succeeded(run.Delete(ctx, c.prior.state()))
	}
	switch {
	case c.next == nil:
		return []step{destroy}
	case c.replace && c.createFirst:
		return []step{replan, write, destroy}
	case c.replace:
		return []step{destroy, replan, write}
	}
	return []step{replan, write}
}

func sameNumbers(x, y allocator.Holding) bool {
	return slices.Equal(x.Spare, y.Spare) && maps.EqualFunc(x.Grants, y.Grants, func(a, b allocator.Grant) bool { return a.Block == b.Block })
}
