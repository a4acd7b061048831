//go:build soak

package acceptance_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// soakWorkspace calls the ledger as Terraform and the provider do, without their cost.
type soakWorkspace struct {
	name   string
	store  store.Store
	random *rand.Rand
	tally  *soakTally
	config []ledger.Proposal
	state  soakState
	// killed says that the ledger may have claims which state lacks.
	killed bool
	// span is how many moments its last whole run had, so that a kill can come in any part of the next.
	span int64
}

// soakState has each resource by name.
type soakState map[string]soakResource

type soakResource struct {
	ledger.Applied
	kind     ledger.Kind
	contents ledger.Contents
}

func (r soakResource) state(name string) *ledger.State {
	return &ledger.State{
		Pool: soakPoolName, Owner: ledger.Owner{Kind: r.kind, Name: name}, Token: r.Token, Revision: r.Revision, Private: r.Private,
		Contents: func() (ledger.Contents, error) { return r.contents, nil },
	}
}

func soakProposal(kind ledger.Kind, name string) ledger.Proposal {
	return ledger.Proposal{Pool: maybe.Known(soakPoolName), Kind: kind, Name: maybe.Known(name), Request: allocator.Request{Seed: name}}
}

func (w *soakWorkspace) addServices(count int) {
	for range count {
		p := soakProposal(ledger.Service, fmt.Sprintf("%s/%d", w.name, len(w.config)))
		for port := range soakPortsPerService {
			p.Request.Wants = append(p.Request.Wants, allocator.Want{Name: fmt.Sprint("port-", port), Size: maybe.Known(1), Protocols: ports.TCP})
		}
		w.config = append(w.config, p)
	}
}

func (w *soakWorkspace) newRun(s store.Store, repair ledger.Repair) *ledger.Run {
	return ledger.NewRun(s, ledger.Options{Workspace: w.name, Repair: repair, Now: time.Now})
}

// converge applies the configuration. Two in five of its tries are due to be killed.
func (w *soakWorkspace) converge(ctx context.Context) error {
	const maxTries = 50
	var err error
	for range maxTries {
		process := &mortalStore{Store: w.store}
		if w.random.IntN(5) < 2 {
			process.lastMoment = 1 + w.random.Int64N(cmp.Or(w.span, int64(*soakServices)/8+4))
		}
		before := w.state
		err = w.planAndApply(ctx, process)
		switch {
		case process.dead.Load():
			w.killed = true
			w.tally.kills.Add(1)
			if w.random.IntN(2) == 0 {
				w.state = before // A remote backend would not have saved it yet.
			}
		case errors.Is(err, refusal{summary: "Name is taken"}):
			// A killed run's last write has landed since this one looked.
		default:
			w.span = process.moments.Load()
			return err
		}
	}
	return errors.Join(fmt.Errorf("%s never finished", w.name), err)
}

func (w *soakWorkspace) planAndApply(ctx context.Context, s store.Store) error {
	// Half of the runs after a kill resume it, and the others import what it left.
	repair := ledger.NoRepair
	if w.killed && w.random.IntN(2) == 0 {
		repair = ledger.Resume
		w.tally.resumes.Add(1)
	}
	run := w.newRun(s, repair)
	state, err := w.refresh(ctx, run)
	if err == nil && w.killed && repair != ledger.Resume {
		err = w.importLeaks(ctx, run, state)
	}
	if err != nil {
		return err
	}
	changes, err := w.plan(ctx, run, state)
	if err != nil {
		return err
	}
	return w.apply(ctx, w.newRun(s, ledger.NoRepair), state, changes)
}

// repair performs a step of PORTPLAN_REPAIR.
func (w *soakWorkspace) repair(ctx context.Context, step ledger.Repair) error {
	_, err := w.refresh(ctx, w.newRun(w.store, step))
	return err
}

func (w *soakWorkspace) refresh(ctx context.Context, run *ledger.Run) (soakState, error) {
	refreshed := soakState{}
	for name, resource := range w.state {
		reading, problems := run.Read(ctx, *resource.state(name))
		if problems.Failed() {
			return nil, refusalOf(name, problems)
		}
		if reading.Gone || reading.Later != nil {
			return nil, fmt.Errorf("a refresh would change %s: %+v", name, reading)
		}
		resource.Private = reading.Private
		refreshed[name] = resource
	}
	return refreshed, nil
}

// importLeaks imports this workspace's claims that its state lacks.
func (w *soakWorkspace) importLeaks(ctx context.Context, run *ledger.Run, state soakState) error {
	claims, problems := run.List(ctx, soakPoolName, ledger.Service)
	if problems.Failed() {
		return refusalOf(soakPoolName, problems)
	}
	for _, claim := range claims {
		if _, inState := state[claim.Name]; !inState && claim.Workspace == w.name {
			state[claim.Name] = soakResource{ledger.Applied{Revision: claim.Revision}, claim.Kind, claim.Contents}
			w.tally.imports.Add(1)
		}
	}
	return nil
}

// soakChange is a resource that is to be created or imported, and the numbers that the plan showed.
type soakChange struct {
	ledger.Proposal
	shown allocator.Holding
}

func (w *soakWorkspace) plan(ctx context.Context, run *ledger.Run, state soakState) ([]*soakChange, error) {
	var changes []*soakChange
	for _, p := range w.config {
		resource, inState := state[p.Name.Value]
		if inState {
			p.Prior = resource.state(p.Name.Value)
		}
		if resource.Token == "" {
			changes = append(changes, &soakChange{Proposal: p})
		}
	}
	return changes, inParallel(changes, func(change *soakChange) error {
		name := change.Name.Value
		planned, problems := run.Plan(ctx, change.Proposal)
		change.shown = planned.Holding
		if change.Prior != nil && !problems.Failed() && !maps.Equal(planned.Grants, state[name].contents.Grants) {
			return fmt.Errorf("an import moves %s from %v to %v", name, state[name].contents.Grants, planned.Grants)
		}
		return refusalOf(name, problems)
	})
}

// apply plans each change again and applies it. What succeeds reaches state.
func (w *soakWorkspace) apply(ctx context.Context, run *ledger.Run, state soakState, changes []*soakChange) error {
	var mutex sync.Mutex
	maps.DeleteFunc(state, func(_ string, resource soakResource) bool { return resource.Token == "" })
	w.state = state
	return inParallel(changes, func(change *soakChange) error {
		name := change.Name.Value
		planned, problems := run.Plan(ctx, change.Proposal)
		if problems.Failed() {
			return refusalOf(name, problems)
		}
		if !maps.Equal(planned.Grants, change.shown.Grants) {
			return fmt.Errorf("%s was shown %v, and then planned %v", name, change.shown.Grants, planned.Grants)
		}
		change.Private = planned.Private
		contents := ledger.Contents{Holding: planned.Holding, Definition: change.Definition.Value, Detail: []byte("{}")}
		applied, problems := run.Apply(ctx, change.Proposal, contents)
		if problems.Failed() {
			return refusalOf(name, problems)
		}
		mutex.Lock()
		defer mutex.Unlock()
		state[name] = soakResource{applied, change.Kind, contents}
		return nil
	})
}

func inParallel(changes []*soakChange, do func(*soakChange) error) error {
	var group errgroup.Group
	group.SetLimit(soakParallelism)
	for _, change := range changes {
		group.Go(func() error { return do(change) })
	}
	return group.Wait()
}

// refusal is the ledger's first error for a resource. Two are alike if their summaries are.
type refusal struct{ summary, detail string }

func refusalOf(name string, problems problem.List) error {
	if !problems.Failed() {
		return nil
	}
	first := problems.Errors()[0]
	return refusal{first.Summary, name + ": " + first.Detail}
}

func (r refusal) Error() string { return r.summary + ": " + r.detail }

func (r refusal) Is(target error) bool {
	other, isRefusal := target.(refusal)
	return isRefusal && other.summary == r.summary
}

// mortalStore is a store as one process has it. The process dies just after some
// write has landed, before or after it hears so, and sends no more. A death at any
// other moment would leave the same behind.
type mortalStore struct {
	store.Store
	// lastMoment is the one at which it dies, or 0.
	lastMoment int64
	moments    atomic.Int64
	dead       atomic.Bool
}

var errKilled = errors.New("the run was killed")

func (m *mortalStore) passMoment() {
	if m.moments.Add(1) == m.lastMoment {
		m.dead.Store(true)
	}
}

func (m *mortalStore) send(write func() error) error {
	if m.dead.Load() {
		return errKilled
	}
	if err := write(); err != nil {
		return err
	}
	m.passMoment()
	if m.dead.Load() {
		return errKilled
	}
	m.passMoment()
	return nil
}

func (m *mortalStore) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if m.dead.Load() {
		return nil, "", errKilled
	}
	return m.Store.Get(ctx, key)
}

func (m *mortalStore) Put(ctx context.Context, key string, value []byte, expected store.Version) (version store.Version, err error) {
	err = m.send(func() (err error) {
		version, err = m.Store.Put(ctx, key, value, expected)
		return err
	})
	return version, err
}

func (m *mortalStore) Delete(ctx context.Context, key string) error {
	return m.send(func() error { return m.Store.Delete(ctx, key) })
}
