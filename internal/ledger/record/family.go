package record

import (
	"iter"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// A replacement that creates first shares its numbers with the claim that it
// replaces. Until that is destroyed, the two are a family.

// Successors returns the claims that replace a claim.
func (p *Pool) Successors(claim *Claim) []*Claim { return p.successors[claim.Token] }

// Predecessors returns the claims that a claim replaces, and that still exist.
func (p *Pool) Predecessors(claim *Claim) []*Claim {
	var live []*Claim
	for _, token := range claim.Replaces {
		if replaced := p.claims[token]; replaced != nil {
			live = append(live, replaced)
		}
	}
	return live
}

// Family returns the other claims that a claim shares its numbers with.
func (p *Pool) Family(claim *Claim) []*Claim {
	return slices.Concat(p.Predecessors(claim), p.Successors(claim))
}

// Replaced yields each claim that has a successor.
func (p *Pool) Replaced() iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		for token := range p.successors {
			if claim := p.claims[token]; claim != nil && !yield(claim) {
				return
			}
		}
	}
}

// Link makes a new claim share with those of some others that have its name, or one of its numbers.
func (p *Pool) Link(claim *Claim, others []*Claim) {
	for _, other := range others {
		if other.Owner == claim.Owner || SharedNumber(p.UniquePer(), claim.Holding, other.Holding) != 0 {
			claim.Replaces = append(claim.Replaces, other.Token)
		}
	}
}

// NumbersOf returns every number that any of some claims has.
func NumbersOf(all ...*Claim) ports.Set {
	var numbers ports.Set
	for _, claim := range all {
		for block := range claim.Blocks() {
			numbers.Add(block)
		}
	}
	return numbers
}
