package record

import (
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

type claimIndex struct {
	claims map[string]*Claim
	// named has two claims for a name during a replacement, or after a rebuild.
	named index[Owner, *Claim]
	// successors has, by token, the claims that replace a claim.
	successors index[string, *Claim]
	claimed    allocator.Occupancy[*Claim]
	shares     map[string]Share
}

// Share is how much one workspace has applied.
type Share struct{ Claims, Numbers int }

func newClaimIndex() claimIndex {
	return claimIndex{claims: map[string]*Claim{}, named: index[Owner, *Claim]{}, successors: index[string, *Claim]{}, shares: map[string]Share{}}
}

func (c *claimIndex) setClaim(token string, claim *Claim) {
	if old := c.claims[token]; old != nil {
		c.named.remove(old.Owner, old)
		for _, replaced := range old.Replaces {
			c.successors.remove(replaced, old)
		}
		for block := range old.Blocks() {
			c.claimed.Remove(old, block)
		}
		c.addToShare(old, -1)
	}
	setOrDelete(c.claims, token, claim, claim != nil)
	if claim == nil {
		return
	}
	c.named.insert(claim.Owner, claim, likeliestFirst)
	for _, replaced := range claim.Replaces {
		c.successors.insert(replaced, claim, byToken)
	}
	for block, use := range claim.Uses() {
		c.claimed.Add(claim, block, use)
	}
	c.addToShare(claim, 1)
}

func (c *claimIndex) addToShare(claim *Claim, sign int) {
	share := c.shares[claim.Workspace]
	share.Claims += sign
	share.Numbers += sign * policy.Count(claim.Holding)
	setOrDelete(c.shares, claim.Workspace, share, share.Claims > 0)
}

// Claim returns nil if no claim has the token.
func (p *Pool) Claim(token string) *Claim { return p.claims[token] }

// ClaimCount counts the pool's own claim too.
func (p *Pool) ClaimCount() int { return len(p.claims) }

// Claims returns the claims that keep accepts, or all if it is nil, in a new list sorted by kind and name.
func (p *Pool) Claims(keep func(*Claim) bool) []*Claim {
	var kept []*Claim
	for _, claim := range p.claims {
		if keep == nil || keep(claim) {
			kept = append(kept, claim)
		}
	}
	slices.SortFunc(kept, byOwner)
	return kept
}

// Namesakes returns every claim of a name, the likeliest to be live first.
func (p *Pool) Namesakes(owner Owner) []*Claim { return p.named[owner] }

// Named returns the first of Namesakes, or nil.
func (p *Pool) Named(owner Owner) *Claim {
	if namesakes := p.named[owner]; len(namesakes) > 0 {
		return namesakes[0]
	}
	return nil
}

// WithDetail returns a copy of a claim, with its Detail, that callers may keep.
func (p *Pool) WithDetail(claim *Claim) *Claim {
	whole := *claim
	whole.Detail = p.raw[DetailKey(claim.Token)]
	return &whole
}

// Claimed indexes the numbers of every claim.
func (p *Pool) Claimed() *allocator.Occupancy[*Claim] { return &p.claimed }

// Shares goes by Claim.Workspace. Both halves of a replacement count.
func (p *Pool) Shares() map[string]Share { return p.shares }

// Workspaces lists those that have applied a claim.
func (p *Pool) Workspaces() []string { return WithNames(nil, slices.Collect(maps.Keys(p.shares))...) }

// Owner returns the name of the pool's own claim.
func (p *Pool) Owner() Owner { return Owner{KindPool, p.Name} }

// Definition returns nil for a pool that is not defined.
func (p *Pool) Definition() *allocator.Pool {
	if own := p.Named(p.Owner()); own != nil {
		return own.pool
	}
	return nil
}

// Policy returns nil for a pool that sets no rules for those who share it.
func (p *Pool) Policy() *policy.Policy {
	if own := p.Named(p.Owner()); own != nil {
		return own.rules
	}
	return nil
}

// UniquePer is the pool's rule. While the pool is not defined, it is the loosest one.
func (p *Pool) UniquePer() allocator.UniquePer {
	if definition := p.Definition(); definition != nil {
		return definition.UniquePer()
	}
	return allocator.UniquePer{Address: true, Protocol: true}
}
