package acceptance_test

import (
	"flag"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestSharingEachStore has many parts, so that each server starts once.
func TestSharingEachStore(t *testing.T) {
	t.Parallel()
	testbed.EachStore(t, func(t *testing.T, server *testbed.Store) {
		tests := map[string]func(*testing.T, *testbed.Store){
			"twenty workspaces fill a pool exactly": testTwentyWorkspaces,
			"a pool moves in from a file":           testMovingIn,
			"a reader cannot apply":                 testReaderCannotApply,
		}
		if server.Address != "" {
			tests["a plan with no changes only reads"] = testQuietPlan
			tests["faults and kills lose nothing"] = testFaultsAndKills
			tests["refusals are clear and keep secrets"] = testCredentials
			tests["an interrupt stops a wait"] = testInterrupt
		}
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, server) })
		}
	})
}

// newPoolOwner applies a workspace that has the pool "shared".
func newPoolOwner(t *testing.T, env []string, size int) *testbed.Workspace {
	t.Helper()
	w := testbed.NewWorkspace(t, testbed.Terraform, env...).Configure(fmt.Sprintf(`
		resource "portplan_pool" "shared" {
		  name  = "shared"
		  ports = "10001-%d"
		}`, 10000+size))
	w.Apply()
	return w
}

// newTenant returns the nth workspace whose services each take a port of the
// pool "shared". Tenants alternate between the two CLIs.
func newTenant(t *testing.T, env []string, n, services int) *testbed.Workspace {
	t.Helper()
	cli := []testbed.CLI{testbed.Terraform, testbed.OpenTofu}[n%2]
	return testbed.NewWorkspace(t, cli, env...).Configure(fmt.Sprintf(`
		locals {
		  tenant = "tenant-%d"
		  names  = toset([for n in range(%d) : "${local.tenant}/${n}"])
		}
		resource "portplan_service" "all" {
		  for_each = local.names
		  name     = each.key
		  pool     = "shared"
		  ports    = { http = {} }
		}
		output "ports" {
		  value = { for name, service in portplan_service.all : name => service.service_ports.http }
		}`, n, services))
}

// portsInLedger returns the port that the pool "shared" records for each service.
func portsInLedger(t *testing.T, env []string) map[string]int {
	t.Helper()
	usage, problems := ledger.NewRun(storetest.Open(t, env), ledger.Options{ReadOnly: true, Now: time.Now}).Snapshot(t.Context(), "shared")
	if problems.Failed() {
		t.Errorf("reading the ledger: %v", problems)
	}
	ports := map[string]int{}
	for _, allocation := range usage.Allocations {
		ports[allocation.Claim.Name] = allocation.Start
	}
	return ports
}

// expectPoolFilled checks that the tenants' states have each port once, and that the ledger agrees.
func expectPoolFilled(t *testing.T, env []string, size int, tenants ...*testbed.Workspace) {
	t.Helper()
	inStates, owners := map[string]int{}, map[int]string{}
	for _, tenant := range tenants {
		tenant.Output("ports", &inStates)
	}
	for name, port := range inStates {
		if other, taken := owners[port]; taken || port <= 10000 || port > 10000+size {
			t.Errorf("%s has port %d, which is outside the pool or belongs to %q", name, port, other)
		}
		owners[port] = name
	}
	if inLedger := portsInLedger(t, env); len(inStates) != size || !maps.Equal(inStates, inLedger) {
		t.Errorf("want %d ports, the same in both:\nstates: %v\nledger: %v", size, inStates, inLedger)
	}
}

func testTwentyWorkspaces(t *testing.T, server *testbed.Store) {
	const workspaces = 20
	env := server.NewLedger(t)
	fillAtOnce(t, env, workspaces, 5)
	newTenant(t, env, workspaces, 1).Refuses("plan", "is full")
}

var limitedServices = flag.Int("gs.services", 1, "how many services each of ten workspaces adds under Google's limit on writes")

// Google allows one write a second to an object, such as a pool's head.
func TestTenWorkspacesShareOneWriteASecond(t *testing.T) {
	t.Parallel()
	server := testbed.StartGCS(t, time.Second)
	fillAtOnce(t, server.NewLedger(t), 10, *limitedServices)
	accepted, throttled := server.Writes()
	t.Logf("%d writes were accepted, and %d refused with 429", accepted, throttled)
}

// fillAtOnce makes a pool, and has several workspaces fill it at the same time.
func fillAtOnce(t *testing.T, env []string, workspaces, services int) {
	t.Helper()
	newPoolOwner(t, env, workspaces*services)
	var tenants []*testbed.Workspace
	for n := range workspaces {
		tenants = append(tenants, newTenant(t, env, n, services))
	}

	var applies sync.WaitGroup
	began := time.Now()
	for _, tenant := range tenants {
		applies.Go(func() {
			if result := tenant.Run("apply", "-auto-approve"); !result.OK {
				t.Errorf("an apply failed:\n%s", result.Output)
			}
		})
	}
	applies.Wait()
	t.Logf("%d workspaces applied %d services each in %.1f s", workspaces, services, time.Since(began).Seconds())
	expectPoolFilled(t, env, workspaces*services, tenants...)
}

// testMovingIn follows the guide's steps for moving a pool.
func testMovingIn(t *testing.T, server *testbed.Store) {
	before, after := testbed.StartStore(t, "sqlite").NewLedger(t), server.NewLedger(t)
	owner, tenant := newPoolOwner(t, before, 4), newTenant(t, before, 0, 3)
	tenant.Apply()

	owner, tenant = owner.With(after...), tenant.With(after...)
	latecomer := newTenant(t, after, 1, 1)
	for _, w := range []*testbed.Workspace{tenant, owner} {
		w.With("PORTPLAN_REPAIR=rebuild").Must("plan", "-refresh-only")
	}
	latecomer.Refuses("plan", "Pool is closed")
	owner.With("PORTPLAN_REPAIR=done").Must("plan", "-refresh-only")

	tenant.ExpectNoChanges()
	latecomer.Apply()
	expectPoolFilled(t, after, 4, tenant, latecomer)
}

func testReaderCannotApply(t *testing.T, server *testbed.Store) {
	env := server.NewLedger(t)
	owner, tenant := newPoolOwner(t, env, 1), newTenant(t, env, 0, 1)
	server.ReadOnly(owner).ExpectNoChanges()
	server.ReadOnly(tenant).Refuses("apply -auto-approve", "write access was denied")
	tenant.Apply()
	expectPoolFilled(t, env, 1, tenant)
}

var distantStore = testbed.Always(testbed.Fault{Delay: 20 * time.Millisecond})

func testQuietPlan(t *testing.T, server *testbed.Store) {
	const pools, requestsPerPool, requestsToConnect = 2, 2, 16
	env, proxy := server.NewLedger(t), server.NewProxy(t)
	w := testbed.NewWorkspace(t, testbed.Terraform, env...).Configure(fmt.Sprintf(`
		resource "portplan_pool" "all" {
		  count = %d
		  name  = "pool-${count.index}"
		  ports = "10000-19999"
		}
		resource "portplan_service" "all" {
		  count = 100
		  name  = "service-${count.index}"
		  pool  = element(portplan_pool.all[*].name, count.index)
		  ports = { http = {}, metrics = {} }
		}`, pools))
	w.Apply()

	proxy.Inject(distantStore)
	w.With(proxy.Route(env)...).ExpectNoChanges()
	requests, writes := proxy.Count()
	t.Logf("%d requests", requests)
	if requests == 0 || requests > requestsToConnect+pools*requestsPerPool || writes > 0 {
		t.Errorf("the plan made %d requests, %d of them writes", requests, writes)
	}
}

// Sharing commits is the same on every store, so one store will do.
func TestAThousandCreatesShareCommits(t *testing.T) {
	t.Parallel()
	const services = 1000
	server := testbed.StartStore(t, "consul")
	env, proxy := server.NewLedger(t), server.NewProxy(t)
	newPoolOwner(t, env, services)
	w := testbed.NewWorkspace(t, testbed.Terraform, proxy.Route(env)...).Configure(fmt.Sprintf(`
		resource "portplan_service" "all" {
		  count = %d
		  name  = "service-${count.index}"
		  pool  = "shared"
		  ports = { http = {} }
		}`, services))

	proxy.Inject(distantStore)
	w.Apply()
	// Unshared, each service writes once in the plan and once in the apply. Only
	// those that arrive during a commit can share, so a busy machine shares less.
	requests, _ := proxy.Count()
	t.Logf("%d requests", requests)
	if requests == 0 || requests > 2*services*4/5 {
		t.Errorf("made %d requests for %d services", requests, services)
	}
	if claimed := len(portsInLedger(t, env)); claimed != services {
		t.Errorf("%d services have a port, want %d", claimed, services)
	}
}
