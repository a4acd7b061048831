//go:build soak

package acceptance_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const (
	// Every run loads its whole pool, so the time grows with tenants times rounds.
	soakTenants         = 4
	soakRounds          = 3
	soakPortsPerService = 10
	soakParallelism     = 60
	soakPoolName        = "soak"
)

var (
	soakServices = flag.Int("soak.services", 420, "how many services each tenant adds in each round")
	soakPools    = map[string]int{"sqlite": 2, "postgres": 20, "consul": 2, "s3": 2, "azblob": 2, "gs": 2}
)

func soakPoolSize() int { return soakTenants * soakRounds * *soakServices * soakPortsPerService }

// soakTally counts what happened on one store.
type soakTally struct{ allocations, kills, resumes, imports, restores atomic.Int64 }

// TestSoak fills pools of 50,400 ports exactly: over 1,000,000 ports on PostgreSQL,
// and 100,000 on each other store. Four tenants share each pool. Their requests and
// replies are lost, their runs are killed, and each ledger is restored from a backup.
// For a short run:
//
//	go test -tags=soak -run=Soak -timeout=1h ./internal/acceptance -args -soak.services=5
func TestSoak(t *testing.T) {
	debug.SetGCPercent(400) // Collecting would otherwise take a fifth of the time.
	testbed.EachStore(t, func(t *testing.T, server *testbed.Store) {
		var tally soakTally
		t.Cleanup(func() {
			t.Logf("%d allocations, %d killed runs, %d resumed runs, %d leaked claims imported, %d restores",
				tally.allocations.Load(), tally.kills.Load(), tally.resumes.Load(), tally.imports.Load(), tally.restores.Load())
		})
		for seed := range uint64(soakPools[server.Name]) {
			t.Run(fmt.Sprint("pool ", seed), func(t *testing.T) {
				t.Parallel()
				newSoak(t, server, seed, &tally).fill(int(seed) % (soakRounds - 1))
			})
		}
	})
}

// soak is one pool, in a ledger of its own, and its workspaces.
type soak struct {
	*testing.T
	server   *testbed.Store
	ledger   []string
	tally    *soakTally
	platform *soakWorkspace
	tenants  []*soakWorkspace
}

func newSoak(t *testing.T, server *testbed.Store, seed uint64, tally *soakTally) *soak {
	s := &soak{T: t, server: server, ledger: server.NewLedger(t), tally: tally}
	env := s.ledger
	if server.Address != "" {
		proxy := server.NewProxy(t)
		proxy.Inject(testbed.RandomFaults(seed, 50))
		env = proxy.Route(env)
	}
	workspace := func(name string, n uint64) *soakWorkspace {
		return &soakWorkspace{name: name, store: storetest.Open(t, env), random: rand.New(rand.NewPCG(seed, n)), tally: tally, state: soakState{}}
	}
	s.platform = workspace("platform", soakTenants)
	s.platform.config = []ledger.Proposal{soakProposal(ledger.Pool, soakPoolName)}
	s.platform.config[0].Definition = maybe.Known(&allocator.Definition{Ports: fmt.Sprint("1-", soakPoolSize())})
	for n := range uint64(soakTenants) {
		s.tenants = append(s.tenants, workspace(fmt.Sprint("tenant-", n), n))
	}
	return s
}

// fill runs every round. The ledger loses all of one, which is not the last.
func (s *soak) fill(lostRound int) {
	s.must(s.platform.planAndApply(s.Context(), s.platform.store))
	var backup testbed.Backup
	for round := range soakRounds {
		for _, tenant := range s.tenants {
			tenant.addServices(*soakServices)
		}
		switch round {
		case lostRound:
			backup = s.server.BackUp(s, s.ledger)
		case lostRound + 1:
			backup.Restore(s)
			s.tally.restores.Add(1)
			s.expectClosed()
			s.rebuild()
		}
		s.eachTenant(func(tenant *soakWorkspace) error { return tenant.converge(s.Context()) })
	}
	s.expectFilled()
}

// expectClosed has every tenant ask for new numbers without reading its state,
// after one witness, or none where the store notices a restore.
func (s *soak) expectClosed() {
	if !s.server.NoticesRestore {
		witness := s.tenants[0]
		_, err := witness.refresh(s.Context(), witness.newRun(witness.store, ledger.NoRepair))
		s.must(err)
	}
	s.eachTenant(func(tenant *soakWorkspace) error {
		_, err := tenant.plan(s.Context(), tenant.newRun(tenant.store, ledger.NoRepair), tenant.state)
		if !errors.Is(err, refusal{summary: "Pool is closed"}) {
			return errors.Join(fmt.Errorf("%s did not find the pool closed", tenant.name), err)
		}
		return nil
	})
}

func (s *soak) rebuild() {
	s.eachTenant(func(tenant *soakWorkspace) error { return tenant.repair(s.Context(), ledger.Rebuild) })
	s.must(s.platform.repair(s.Context(), ledger.Rebuild))
	s.must(s.platform.repair(s.Context(), ledger.Done))
}

// expectFilled checks that each port is in one state, and that the ledger agrees.
func (s *soak) expectFilled() {
	owners := map[int]string{}
	for _, tenant := range s.tenants {
		for name, resource := range tenant.state {
			for port := range resource.contents.Numbers().All() {
				if other, taken := owners[port]; taken {
					s.Fatalf("%s and %s both have port %d", other, name, port)
				}
				owners[port] = name
			}
		}
	}
	pool := lab{T: s.T, ledger: s.ledger}.snapshot(soakPoolName)
	if pool.Closure != nil || len(owners) != soakPoolSize() || len(pool.Allocations) != soakPoolSize() {
		s.Fatalf("%d ports are in states and %d in the ledger, want %d; the closure is %v", len(owners), len(pool.Allocations), soakPoolSize(), pool.Closure)
	}
	for _, allocation := range pool.Allocations {
		if owner := owners[allocation.Start]; owner != allocation.Claim.Name {
			s.Fatalf("port %d was applied for %q, and is recorded for %q", allocation.Start, owner, allocation.Claim.Name)
		}
	}
	s.tally.allocations.Add(int64(len(owners)))
}

// eachTenant runs the tenants at once.
func (s *soak) eachTenant(do func(*soakWorkspace) error) {
	s.Helper()
	var group errgroup.Group
	for _, tenant := range s.tenants {
		group.Go(func() error { return do(tenant) })
	}
	s.must(group.Wait())
}

func (s *soak) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}
