package record

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Clash is a number that two claims have, against the pool's rule.
type Clash struct {
	Port int
	// Address is where they meet, or "" if that is everywhere.
	Address       string
	First, Second *Claim
}

func (c Clash) String() string {
	return fmt.Sprintf("%s and %s both have port %d%s", c.First.Describe(c.Port), c.Second.Describe(c.Port), c.Port, OnAddress(c.Address))
}

// Clashes yields, by port, each claim that clashes with an earlier one under a rule.
func (p *Pool) Clashes(rule allocator.UniquePer) iter.Seq[Clash] {
	return func(yield func(Clash) bool) {
		for number := range p.claimed.Numbers().All() {
			for _, clash := range p.clashesAmong(p.claimed.At(number), rule) {
				clash.Port = number
				if !yield(clash) {
					return
				}
			}
		}
	}
}

// clashesAmong compares the users of one number. Thousands may have it on
// different addresses, so each meets only those that could share one.
func (p *Pool) clashesAmong(occupants []allocator.Occupant[*Claim], rule allocator.UniquePer) []Clash {
	if len(occupants) < 2 {
		return nil
	}
	slices.SortStableFunc(occupants, func(x, y allocator.Occupant[*Claim]) int { return byOwner(x.Who, y.Who) })
	const everyAddress = ""
	var clashes []Clash
	earlierOn := map[string][]allocator.Occupant[*Claim]{}
	for i, second := range occupants {
		candidates, addresses := occupants[:i], []string{everyAddress}
		if rule.Address && len(second.Use.Addresses) > 0 {
			addresses = second.Use.Addresses
			candidates = slices.Clone(earlierOn[everyAddress])
			for _, address := range addresses {
				candidates = append(candidates, earlierOn[address]...)
			}
		}
		for _, first := range candidates {
			address, clash := rule.Clash(first.Use, second.Use)
			if clash && !p.isBeingReplaced(first.Who, second.Who) {
				clashes = append(clashes, Clash{Address: address, First: first.Who, Second: second.Who})
				break
			}
		}
		for _, address := range addresses {
			earlierOn[address] = append(earlierOn[address], second)
		}
	}
	return clashes
}

// isBeingReplaced reports whether two claims share, and have not yet done so for longer than an apply takes.
func (p *Pool) isBeingReplaced(x, y *Claim) bool {
	const longestApply = 6 * time.Hour
	return x.Token == y.Token || x.SharesWith(y) && p.Age(max(x.SharedSince, y.SharedSince)) < longestApply
}

// SharedNumber returns a number at which two holdings clash, or 0.
func SharedNumber(rule allocator.UniquePer, x, y allocator.Holding) int {
	var first allocator.Occupancy[struct{}]
	for block, use := range x.Uses() {
		first.Add(struct{}{}, block, use)
	}
	for block, use := range y.Uses() {
		for meeting := range first.Meetings(rule, block, use) {
			return meeting.Start
		}
	}
	return 0
}

// DescribeClashes returns "" if a rule finds none.
func (p *Pool) DescribeClashes(rule allocator.UniquePer) string {
	var clashes []string
	for clash := range p.Clashes(rule) {
		clashes = append(clashes, clash.String())
	}
	return problem.Join(clashes)
}

// OnAddress returns " on ADDRESS", or nothing for every address.
func OnAddress(address string) string {
	if address == "" {
		return ""
	}
	return " on " + address
}
