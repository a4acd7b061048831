package inuse

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Comparison is how a pool differs from what is in use.
type Comparison struct {
	// Unclaimed is in use within the pool, and neither claimed nor excluded. It is sorted
	// by port, and has one user's port once, with all the hosts that it was seen on.
	Unclaimed []Sighting
	// Unused has the claimed ports, and blocks, of which no number was seen.
	Unused []ledger.Allocation
	// HostUnknown is set where the pool is unique per address, and no sighting could be
	// placed on one. Each was then compared with the claims of every host.
	HostUnknown bool
}

// Numbers returns the ports of Unclaimed.
func (c Comparison) Numbers() ports.Set {
	var numbers ports.Set
	for _, sighting := range c.Unclaimed {
		numbers.Add(ports.One(sighting.Port))
	}
	return numbers
}

// Compare goes by the pool's own rule: a claim accounts for a sighting if a
// second owner could not have the number in that way. With a host's names, it
// covers that host alone, and takes a sighting with no address to be from it.
func Compare(pool *ledger.Snapshot, sightings []Sighting, host []string) Comparison {
	var claims allocator.Occupancy[*ledger.Allocation]
	for i := range pool.Allocations {
		a := &pool.Allocations[i]
		claims.Add(a, a.Block, allocator.Use{Protocols: a.Protocols, Addresses: a.Claim.Addresses})
	}
	sightings = placeHeadings(pool, sightings, host)
	c := Comparison{HostUnknown: pool.Pool.UniquePer().Address && len(host) == 0 && !namesHosts(sightings)}
	used := map[*ledger.Allocation]bool{}
	for _, sighting := range sightings {
		if !ports.One(sighting.Port).Valid() || !onHost(sighting.Addresses, host) {
			continue
		}
		sighting.Addresses = Host(slices.Concat(sighting.Addresses, host)...)
		accounted := true
		for _, use := range eachProtocol(sighting.Use) {
			owners := ownersOf(claims.At(sighting.Port), pool.Pool.UniquePer(), use)
			for _, owner := range owners {
				used[owner] = true
			}
			accounted = accounted && len(owners) > 0
		}
		if !accounted && pool.Pool != nil && pool.Pool.Usable().Has(sighting.Port) {
			c.Unclaimed = append(c.Unclaimed, sighting)
		}
	}
	c.Unclaimed = mergeHosts(c.Unclaimed)
	for i, a := range pool.Allocations {
		if spare := a.Name == ""; !spare && !used[&pool.Allocations[i]] && onHost(a.Claim.Addresses, host) {
			c.Unused = append(c.Unused, a)
		}
	}
	return c
}

// placeHeadings makes headings the addresses of their sightings, if the claims or the
// host have one of them. Otherwise the input and the pool name hosts differently.
func placeHeadings(pool *ledger.Snapshot, sightings []Sighting, host []string) []Sighting {
	headings := map[string]bool{}
	for _, sighting := range sightings {
		headings[sighting.heading] = sighting.heading != ""
	}
	isHeading := func(address string) bool { return headings[address] }
	onHeading := func(a ledger.Allocation) bool { return slices.ContainsFunc(a.Claim.Addresses, isHeading) }
	if !slices.ContainsFunc(host, isHeading) && !slices.ContainsFunc(pool.Allocations, onHeading) {
		return sightings
	}
	placed := slices.Clone(sightings)
	for i, sighting := range placed {
		if sighting.heading != "" {
			placed[i].Addresses = []string{sighting.heading}
		}
	}
	return placed
}

// mergeHosts joins the sightings that differ only in their host, and sorts them by port.
func mergeHosts(sightings []Sighting) []Sighting {
	order := func(x, y Sighting) int {
		return cmp.Or(cmp.Compare(x.Port, y.Port), cmp.Compare(x.Protocols, y.Protocols), cmp.Compare(x.By, y.By))
	}
	slices.SortFunc(sightings, order)
	var merged []Sighting
	for _, sighting := range sightings {
		if len(merged) == 0 || order(merged[len(merged)-1], sighting) != 0 {
			merged = append(merged, Sighting{Port: sighting.Port, Use: allocator.Use{Protocols: sighting.Protocols}, By: sighting.By})
		}
		last := &merged[len(merged)-1]
		last.Addresses = append(append(last.Addresses, sighting.Addresses...), sighting.heading)
	}
	for i := range merged {
		merged[i].Addresses = Host(merged[i].Addresses...)
	}
	return merged
}

func ownersOf(occupants []allocator.Occupant[*ledger.Allocation], rule allocator.UniquePer, use allocator.Use) []*ledger.Allocation {
	var owners []*ledger.Allocation
	for _, occupant := range occupants {
		if _, clash := rule.Clash(occupant.Use, use); clash {
			owners = append(owners, occupant.Who)
		}
	}
	return owners
}

// eachProtocol splits a use, since each of its protocols needs an owner. Any will do for an unknown one.
func eachProtocol(use allocator.Use) []allocator.Use {
	if use.Protocols == 0 {
		return []allocator.Use{use}
	}
	var uses []allocator.Use
	for protocol := range use.Protocols.Each() {
		uses = append(uses, allocator.Use{Protocols: protocol, Addresses: use.Addresses})
	}
	return uses
}

// onHost is true if either list is empty.
func onHost(addresses, host []string) bool {
	_, meet := allocator.UniquePer{Address: true}.Clash(allocator.Use{Addresses: addresses}, allocator.Use{Addresses: host})
	return meet
}

// namesHosts reports whether any sighting says which host it is from.
func namesHosts(sightings []Sighting) bool {
	return slices.ContainsFunc(sightings, func(s Sighting) bool { return len(s.Addresses) > 0 })
}
