package cli

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// summary is a pool's counts by role, team, workspace and address, for status and report.
type summary struct {
	poolJSON
	UniquePer  []string           `json:"unique_per"`
	Roles      []roleSummary      `json:"roles"`
	Teams      []teamSummary      `json:"teams"`
	Workspaces []workspaceSummary `json:"workspaces"`
	// Plans is by workspace.
	Plans []planSummary `json:"plans"`
	// Addresses has the busiest first.
	Addresses []addressSummary `json:"addresses"`
}

type roleSummary struct {
	Role  string `json:"role"`
	Ports string `json:"ports"`
	counts
}

type workspaceSummary struct {
	Workspace *string `json:"workspace"`
	// AlsoIn has the other names of any of its claims.
	AlsoIn  []string `json:"also_in"`
	Team    *string  `json:"team"`
	Claims  int      `json:"claims"`
	Claimed int      `json:"claimed"`
}

// planSummary is what one workspace's plans hold, and no apply has claimed.
type planSummary struct {
	Workspace   *string   `json:"workspace"`
	Held        int       `json:"held"`
	Ports       string    `json:"ports"`
	LastPlanned time.Time `json:"last_planned"`
	Until       time.Time `json:"until"`
}

// addressSummary leaves out the owners that take every address.
type addressSummary struct {
	Address string `json:"address"`
	Claims  int    `json:"claims"`
	Claimed int    `json:"claimed"`
}

// summarise counts a pool on one address, or on all for "". Teams count all, as their quotas do.
func summarise(whole *ledger.Snapshot, address string) summary {
	s := whole.On(address)
	return summary{
		poolJSON: newPoolJSON(s), UniquePer: uniquePer(s), Roles: summariseRoles(s), Teams: summariseTeams(whole),
		Workspaces: summariseWorkspaces(s), Plans: summarisePlans(s), Addresses: summariseAddresses(s),
	}
}

func uniquePer(s *ledger.Snapshot) []string {
	items := []string{}
	if s.Pool.UniquePer().Address {
		items = append(items, "address")
	}
	if s.Pool.UniquePer().Protocol {
		items = append(items, "protocol")
	}
	return items
}

func summariseRoles(s *ledger.Snapshot) []roleSummary {
	if s.Pool == nil {
		return []roleSummary{}
	}
	roles, u := s.Pool.Roles(), usageOf(s)
	return each(slices.Sorted(maps.Keys(roles)), func(name string) roleSummary {
		return roleSummary{name, roles[name].String(), u.count(roles[name])}
	})
}

// tally counts claims, and their distinct numbers.
type tally struct {
	claims  int
	numbers ports.Sparse
}

func (t tally) claimed() int { return ports.UnionOf(t.numbers).Len() }

// tallyBy counts each claim under each of its keys.
func tallyBy(claims []*ledger.Claim, keys func(*ledger.Claim) []string) map[string]*tally {
	tallies := map[string]*tally{}
	for _, claim := range claims {
		for _, key := range keys(claim) {
			if tallies[key] == nil {
				tallies[key] = &tally{numbers: ports.Sparse{}}
			}
			tallies[key].claims++
			for block := range claim.Blocks() {
				tallies[key].numbers.Add(block)
			}
		}
	}
	return tallies
}

func summariseWorkspaces(s *ledger.Snapshot) []workspaceSummary {
	rules := topology.StoredPolicy(s.Policy, s.Pool)
	tallies := tallyBy(s.Claims, func(claim *ledger.Claim) []string { return []string{claim.Workspace} })
	alsoIn := map[string][]string{}
	for _, claim := range s.Claims {
		alsoIn[claim.Workspace] = append(alsoIn[claim.Workspace], claim.AlsoIn...)
	}
	return each(slices.Sorted(maps.Keys(tallies)), func(name string) workspaceSummary {
		return workspaceSummary{orNull(name), sortedSet(alsoIn[name]), orNull(rules.TeamOf(name)), tallies[name].claims, tallies[name].claimed()}
	})
}

func summariseAddresses(s *ledger.Snapshot) []addressSummary {
	tallies := tallyBy(s.Claims, func(claim *ledger.Claim) []string { return claim.Addresses })
	addresses := each(slices.Sorted(maps.Keys(tallies)), func(address string) addressSummary {
		return addressSummary{address, tallies[address].claims, tallies[address].claimed()}
	})
	slices.SortStableFunc(addresses, func(x, y addressSummary) int { return cmp.Compare(y.Claimed, x.Claimed) })
	return addresses
}

func summarisePlans(s *ledger.Snapshot) []planSummary {
	byWorkspace := map[string][]ledger.Hold{}
	for _, hold := range plannedHolds(s) {
		byWorkspace[hold.Workspace] = append(byWorkspace[hold.Workspace], hold)
	}
	return each(slices.Sorted(maps.Keys(byWorkspace)), func(name string) planSummary {
		var numbers ports.Set
		for _, hold := range byWorkspace[name] {
			numbers.Add(hold.Block)
		}
		latest := slices.MaxFunc(byWorkspace[name], func(x, y ledger.Hold) int { return x.At.Compare(y.At) })
		return planSummary{orNull(name), numbers.Len(), numbers.String(), latest.At, latest.Until}
	})
}

// plannedHolds leaves out the numbers that were only given up, and in a pool
// with one owner for each number, those that have been claimed since.
func plannedHolds(s *ledger.Snapshot) []ledger.Hold {
	shared := len(uniquePer(s)) > 0
	return slices.DeleteFunc(slices.Clone(s.Holds), func(h ledger.Hold) bool { return !h.Planned || !shared && s.Claimed.Covers(h.Block) })
}
