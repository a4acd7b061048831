package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// This file makes up ledgers, as the command reads them.

var dawn = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// madeLedger is some pools, and the history of each.
type madeLedger struct {
	snapshots []*ledger.Snapshot
	events    map[string][]ledger.Event
}

func (l madeLedger) history(pool string) ([]ledger.Event, error) { return l.events[pool], nil }

func (l madeLedger) page(t testing.TB) []byte {
	t.Helper()
	var page bytes.Buffer
	data, err := newPageData(dawn, l.snapshots, l.history)
	if err := cmp.Or(err, writePage(&page, data)); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func claimOf(kind ledger.Kind, name, workspace string, block ports.Block, addresses ...string) *ledger.Claim {
	claim := &ledger.Claim{Owner: ledger.Owner{Kind: kind, Name: name}, Token: name, Workspace: workspace, Created: dawn.Unix()}
	claim.Grants = map[string]allocator.Grant{"http": {Block: block, Protocols: ports.TCP}}
	claim.Addresses = addresses
	return claim
}

func portOf(claim *ledger.Claim) ledger.Port {
	grant := claim.Grants["http"]
	return ledger.Port{Name: "http", Block: grant.Block, Protocols: grant.Protocols}
}

// holdOf is what a plan holds for a claim that it would make.
func holdOf(claim *ledger.Claim) ledger.Hold {
	at := time.Unix(claim.Created, 0)
	return ledger.Hold{
		Port: portOf(claim), Owner: claim.Owner, Addresses: claim.Addresses, Planned: true, Workspace: claim.Workspace, At: at, Until: at.AddDate(0, 0, 7),
	}
}

// snapshotOf makes a pool that is not defined if the definition has no ports.
func snapshotOf(t testing.TB, name string, definition allocator.Definition, claims []*ledger.Claim, holds ...ledger.Hold) *ledger.Snapshot {
	t.Helper()
	s := &ledger.Snapshot{Name: name, Claims: claims, Holds: holds}
	for _, claim := range claims {
		s.Allocations = append(s.Allocations, ledger.Allocation{Port: portOf(claim), Claim: claim, Since: time.Unix(claim.Created, 0)})
		s.Claimed.Add(portOf(claim).Block)
	}
	slices.SortStableFunc(s.Allocations, func(x, y ledger.Allocation) int { return x.Start - y.Start })
	for _, hold := range holds {
		if hold.Planned {
			s.Held.Add(hold.Block)
		}
	}
	s.Held = s.Held.Minus(s.Claimed)
	if definition.Ports == "" {
		return s
	}
	pool, problems := allocator.NewPool(name, definition)
	if problems.Failed() {
		t.Fatal(problems)
	}
	s.Pool, s.Free, s.Available = pool, pool.Usable().Minus(s.Claimed), pool.Pickable().Minus(s.Claimed)
	s.Claims = append(s.Claims, &ledger.Claim{Owner: ledger.Owner{Kind: ledger.Pool, Name: name}, Workspace: "platform"})
	return s
}

// The generated ledgers use few numbers and names, so that owners meet often, and names that contain each other.
var (
	generatedNumbers    = ports.Between(1470, 1493)
	generatedAddresses  = []string{"10.0.0.1", "10.0.0.10", "2001:db8::1", "db-2"}
	generatedWorkspaces = []string{"shop", "shop-eu", "team 7", "team 70", "1482", ""}
)

func oneOf[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func generateClaim(random *rand.Rand, name string) *ledger.Claim {
	addresses := slices.DeleteFunc(slices.Clone(generatedAddresses), func(string) bool { return random.IntN(3) > 0 })
	block := ports.Block{Start: generatedNumbers.Start + random.IntN(generatedNumbers.Size-4), Size: oneOf(random, 1, 1, 3)}
	claim := claimOf(oneOf[ledger.Kind](random, ledger.App, ledger.Service, "port"), name, oneOf(random, generatedWorkspaces...), block, addresses...)
	claim.Grants["http"] = allocator.Grant{Block: block, Protocols: oneOf(random, 0, ports.TCP, ports.UDP, ports.TCP|ports.UDP)}
	claim.Created += int64(random.IntN(1e6))
	claim.AlsoIn = oneOf(random, nil, nil, []string{"shop-eu"}, []string{"renamed"})
	claim.Labels = oneOf(random, nil, map[string]string{"tier": "web"}, map[string]string{"tier": "web-2", "zone": "a"})
	return claim
}

// generateHistory claims, renames, moves, replaces and frees at random, and returns the claims that are left.
func generateHistory(random *rand.Rand, steps int) (claims []*ledger.Claim, events []ledger.Event) {
	for step := range steps {
		claim := generateClaim(random, fmt.Sprint("web-", random.IntN(12)))
		event := ledger.Event{At: dawn.Add(time.Duration(step) * time.Hour), Workspace: "ann", FormerWorkspace: claim.Workspace}
		index := slices.IndexFunc(claims, func(other *ledger.Claim) bool { return other.Name == claim.Name })
		log := func(action ledger.Action, added, kept, freed []ledger.Port) {
			event.Action, event.Owner, event.Addresses, event.Added, event.Kept, event.Freed = action, claim.Owner, claim.Addresses, added, kept, freed
			events = append(events, event)
		}
		if index < 0 {
			claims = append(claims, claim)
			log(record.Claimed, []ledger.Port{portOf(claim)}, nil, nil)
			continue
		}
		old := claims[index]
		claim.Kind, claims[index] = old.Kind, claim
		had := []ledger.Port{portOf(old)}
		switch random.IntN(4) {
		case 0:
			claim, claims = old, slices.Delete(claims, index, index+1)
			log(record.Freed, nil, nil, had)
		case 1:
			claim.Grants, claim.Name, event.FormerName = old.Grants, fmt.Sprint("renamed/", step), old.Name
			log(record.Changed, nil, had, nil)
		case 2:
			claim.Grants, claim.Addresses = old.Grants, old.Addresses
			log(record.Freed, nil, nil, had)
			log(record.Replaced, nil, had, nil)
		case 3:
			log(record.Changed, []ledger.Port{portOf(claim)}, nil, had)
		}
	}
	return claims, events
}

// generateLedger has overlapping pools of every kind. Some of their claims lie outside their ranges.
func generateLedger(t testing.TB, seed uint64) madeLedger {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	l := madeLedger{events: map[string][]ledger.Event{}}
	for _, pool := range []struct {
		name, ports string
		uniquePer   []string
	}{
		{"both", "1472-1490", []string{"address", "protocol"}},
		{"destroyed", "", nil},
		{"dns", "1475-1490", []string{"protocol"}},
		{"fleet", "1470-1491", []string{"address"}},
		{"plain", "1474-1490", nil},
		{"undefined", "", nil},
	} {
		claims, events := generateHistory(random, 40)
		var holds []ledger.Hold
		for i := range 5 {
			hold := holdOf(generateClaim(random, fmt.Sprint("idea-", i)))
			hold.Planned = i > 0
			holds = append(holds, hold)
		}
		if pool.name == "destroyed" {
			claims, holds = nil, nil
		}
		definition := allocator.Definition{Ports: pool.ports, UniquePer: pool.uniquePer, Static: "1476-1478", Exclude: "1480,1490", Roles: map[string]string{"admin": "1485-1489"}}
		s := snapshotOf(t, pool.name, definition, claims, holds...)
		if s.Pool != nil {
			s.Policy = &policy.Definition{Teams: map[string]policy.Team{
				"retail": {Workspaces: []string{"shop*"}, MaxPorts: new(20)},
				"others": {Workspaces: []string{"*"}, MaxPortsPerWorkspace: new(5)},
			}}
		}
		l.snapshots, l.events[pool.name] = append(l.snapshots, s), events
	}
	if seed%2 == 0 {
		l.snapshots[2].Closure = &ledger.Closure{Why: "a rebuild was started"}
	}
	return l
}
