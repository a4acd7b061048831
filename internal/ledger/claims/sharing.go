package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/placement"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file holds a change to the pool's policy: in the plan, and again in the commit.

// sharing is what this run has planned under the pool's policy.
type sharing struct {
	// policy wins over the stored one if planned is set. It is nil while it is unknown.
	planned bool
	policy  *policy.Policy
	// formerPool is the name that the pool has had until this run. What comes from there is not new.
	formerPool string
	// growthOf has what each planned resource will add to this workspace's quotas, and growth the sum.
	growthOf map[record.Owner]policy.Tally
	growth   policy.Tally
}

func (r *Rules) planPolicy(c Change, pool *allocator.Pool) {
	next := r.sharing
	next.planned, next.policy = true, nil
	if c.Policy.Value != nil {
		next.policy, _ = policy.New(*c.Policy.Value, pool) // The resource's own checks report its mistakes.
	}
	if c.LeavesPool() {
		next.formerPool = c.Prior.Pool
	}
	txn.Assign(r.txn, &r.sharing, next)
}

// planSharing counts the whole plan against a quota. What the plan frees does not
// count, or the order of Terraform's calls would decide.
func (r *Rules) planSharing(problems *problem.List, c Change, from basis, draft placement.Draft) {
	rules := r.txn.Policy()
	if r.sharing.planned {
		rules = r.sharing.policy
	}
	r.setGrowth(draft.Promisee(), policy.Tally{}) // A replacement is planned twice.
	growth := r.checkSharing(problems, rules, c, from, draft.Holding, r.sharing.growth)
	if !problems.Failed() {
		r.setGrowth(draft.Promisee(), growth)
	}
}

func (r *Rules) recheckSharing(problems *problem.List, c Change, from basis, contents record.Contents) {
	r.setGrowth(c.owner(), policy.Tally{})
	c.Labels = maybe.Known(contents.Labels)
	r.checkSharing(problems, r.txn.Policy(), c, from, contents.Holding, policy.Tally{})
}

func (r *Rules) setGrowth(owner record.Owner, growth policy.Tally) {
	if old := r.sharing.growthOf[owner]; old != growth {
		txn.Remember(r.txn, r.sharing.growthOf, owner, growth)
		txn.Assign(r.txn, &r.sharing.growth, r.sharing.growth.Plus(growth).Minus(old))
	}
}

// checkSharing returns what a holding adds to this workspace's quotas, beside what is planned already.
func (r *Rules) checkSharing(problems *problem.List, rules *policy.Policy, c Change, from basis, holding allocator.Holding, planned policy.Tally) policy.Tally {
	if rules == nil {
		return policy.Tally{}
	}
	workspace, before := r.txn.Workspace, r.hadBefore(problems, rules, c, from)
	change := policy.Change{Workspace: workspace, Request: c.Request, After: policy.Owner{Kind: string(c.Kind), Name: c.Name, Labels: c.Labels, Holding: holding}}
	if before != nil {
		change.Before = &policy.Owner{Kind: string(before.Kind), Name: maybe.Known(before.Name), Labels: maybe.Known(before.Labels), Holding: before.Holding}
	}
	problems.Add(rules.Check(change))
	if problems.Failed() || !rules.HasQuota(workspace) {
		return policy.Tally{}
	}

	count := policy.Count(holding)
	growth := policy.Tally{Team: count, Workspace: count}
	if before != nil && r.stillCounts(c, before) {
		growth.Team = max(0, count-policy.Count(before.Holding))
		if !from.takesOver || before.Workspace == workspace {
			growth.Workspace = growth.Team
		}
	}
	if growth != (policy.Tally{}) {
		tally := r.tally(rules).Plus(planned)
		problems.Add(rules.CheckQuota(workspace, tally, tally.Plus(growth)))
	}
	return growth
}

// hadBefore returns the claim against which a change is new, or nil if all of it is.
func (r *Rules) hadBefore(problems *problem.List, rules *policy.Policy, c Change, from basis) *record.Claim {
	switch {
	case from.claim == nil && c.LeavesPool() && c.Prior.Pool == r.sharing.formerPool:
		return c.Prior.Claim(problems)
	case from.claim != nil && from.takesOver && rules.TeamOf(from.claim.Workspace) != rules.TeamOf(r.txn.Workspace):
		return nil
	}
	return from.claim
}

// stillCounts is false for a vacancy whose room in the quota others may have taken.
func (r *Rules) stillCounts(c Change, before *record.Claim) bool {
	t := r.txn
	return !c.startsClaim() || t.Claim(before.Token) != nil || t.IsReserved(t.Vacancies()[before.Token]) || r.deletedJustNow(before)
}

// tally counts what this workspace and its team have claimed. A replacement
// counts once: between its halves as well as while they overlap.
func (r *Rules) tally(rules *policy.Policy) policy.Tally {
	var tally policy.Tally
	t, team := r.txn, rules.TeamOf(r.txn.Workspace)
	add := func(workspace string, count int) {
		if workspace == t.Workspace {
			tally.Workspace += count
		}
		if rules.TeamOf(workspace) == team {
			tally.Team += count
		}
	}
	for workspace, share := range t.Shares() {
		add(workspace, share.Numbers)
	}
	for claim := range t.Replaced() {
		add(claim.Workspace, -policy.Count(claim.Holding))
	}
	for _, v := range t.Vacancies() {
		if t.IsReserved(v) {
			add(v.Workspace, policy.Count(v.Claim.Holding))
		}
	}
	return tally
}
