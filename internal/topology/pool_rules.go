package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

// TeamUse returns each team of a pool with the numbers that it has, by name. The definition may be nil.
func TeamUse(definition *policy.Definition, allocations []ledger.Allocation) []policy.TeamUse {
	rules := StoredPolicy(definition, nil)
	if rules == nil {
		return nil
	}
	var claims []*ledger.Claim
	seen := map[*ledger.Claim]bool{}
	for _, allocation := range allocations {
		if !seen[allocation.Claim] {
			seen[allocation.Claim] = true
			claims = append(claims, allocation.Claim)
		}
	}
	var shares []policy.Share
	for _, claim := range currentOwners(claims) {
		shares = append(shares, policy.Share{Workspace: claim.Workspace, Numbers: policy.Count(claim.Holding)})
	}
	return rules.Use(shares)
}

// Violations lists what a pool has that is outside its rules.
func Violations(s *ledger.Snapshot) []policy.Violation {
	rules := StoredPolicy(s.Policy, s.Pool)
	if rules == nil {
		return nil
	}
	return rules.Outside(currentOwners(s.Claims))
}

// StoredPolicy returns nil for a pool that sets no rules. It has no problems
// to report, since a definition is checked before it is stored.
func StoredPolicy(definition *policy.Definition, pool *allocator.Pool) *policy.Policy {
	if definition == nil {
		return nil
	}
	rules, _ := policy.New(*definition, pool)
	return rules
}

// currentOwners leaves out the pool's own claim, and those that a replacement has taken over.
func currentOwners(claims []*ledger.Claim) []policy.Claim {
	replaced := map[string]bool{}
	for _, claim := range claims {
		for _, token := range claim.Replaces {
			replaced[token] = true
		}
	}
	owners := make([]policy.Claim, 0, len(claims))
	for _, claim := range claims {
		if claim.Kind != ledger.Pool && !replaced[claim.Token] {
			owner := policy.Owner{Kind: string(claim.Kind), Name: maybe.Known(claim.Name), Labels: maybe.Known(claim.Labels), Holding: claim.Holding}
			owners = append(owners, policy.Claim{Owner: owner, Workspace: claim.Workspace})
		}
	}
	return owners
}
