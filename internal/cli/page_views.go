package cli

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// unlisted is an address that no owner can have, so it stands for any that none lists.
const unlisted = "*"

// pageView is a pool on all addresses, or on one. A view of one address has only the
// Ranges and Former that differ from the pool's Elsewhere, so that the page grows
// with the claims, and not with claims times addresses.
type pageView struct {
	// Counts is nil for an address that only the history names.
	Counts *counts `json:"counts,omitempty"`
	Full   string  `json:"full,omitzero"`
	// Ranges has range text for each use. No number is in two.
	Ranges map[use]string `json:"ranges,omitempty"`
	Former []pageFormer   `json:"former,omitempty"`
}

// newPageView describes what a usage has beyond a base.
func newPageView(u, base usage) *pageView {
	total := u.total()
	return &pageView{Counts: &total, Full: total.fullness(), Ranges: map[use]string{
		claimed: u.claimed.Minus(base.claimed).String(), held: u.held.Minus(base.held).String(),
	}}
}

// newWholePageView describes every number of a usage.
func newWholePageView(u usage) *pageView {
	view := newPageView(u, usage{})
	view.Ranges[available] = u.available.Minus(u.held).String()
	view.Ranges[static] = u.static.Minus(u.held).String()
	view.Ranges[excluded] = u.excluded.String()
	return view
}

func (pool *pagePool) addViews(s *ledger.Snapshot) {
	pool.Whole = newWholePageView(usageOf(s))
	if !s.Pool.UniquePer().Address {
		return
	}
	elsewhere := usageOf(s.On(unlisted))
	pool.Elsewhere = newWholePageView(elsewhere)
	pool.On = map[string]*pageView{}
	for address, part := range splitByAddress(s) {
		pool.On[address] = newPageView(elsewhere.beside(usageOf(part.On(address))), elsewhere)
	}
}

// splitByAddress gives each address a snapshot with only the ports that list it.
// Asking the whole pool about each address would take claims times addresses.
func splitByAddress(s *ledger.Snapshot) map[string]*ledger.Snapshot {
	parts := map[string]*ledger.Snapshot{}
	partOf := func(address string) *ledger.Snapshot {
		if parts[address] == nil {
			parts[address] = &ledger.Snapshot{Pool: s.Pool, Usage: s.Usage}
		}
		return parts[address]
	}
	for _, allocation := range s.Allocations {
		for _, address := range allocation.Claim.Addresses {
			part := partOf(address)
			part.Allocations = append(part.Allocations, allocation)
		}
	}
	for _, hold := range s.Holds {
		for _, address := range hold.Addresses {
			part := partOf(address)
			part.Holds = append(part.Holds, hold)
		}
	}
	return parts
}

// beside returns the usage of one pool by two groups of owners together.
func (u usage) beside(other usage) usage {
	both := u.claimed.Union(other.claimed)
	return usage{
		all: u.all.Union(other.all), claimed: both, held: u.held.Union(other.held).Minus(both),
		available: u.available.Minus(both), static: u.static.Minus(both), excluded: u.excluded.Minus(both),
	}
}
