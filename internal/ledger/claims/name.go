package claims

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// register records that this run has planned a name and a claim, each of which
// may serve only one resource. from is the claim that the resource continues, or nil.
func (r *Rules) register(problems *problem.List, c Change, from *record.Claim) {
	owner := c.owner()
	if from != nil && !c.startsClaim() {
		r.checkNotContinued(problems, from)
	}
	// Terraform plans a replacement twice: as an update, then as a creation.
	if r.plan.names[owner] && !c.IsReplacement() && !problems.Failed() {
		refuseTwice(problems, owner)
	}
	if !problems.Failed() {
		r.checkName(problems, c, from)
	}
	r.checkFollows(problems, owner)
	if problems.Failed() {
		return
	}
	if !c.Name.Unknown {
		txn.Remember(r.txn, r.plan.names, owner, true)
	}
	r.continueClaim(from, continuation{owner, c.startsClaim()})
}

func (r *Rules) continueClaim(claim *record.Claim, by continuation) {
	if claim != nil && claim.Token != "" {
		txn.Remember(r.txn, r.plan.continuedBy, claim.Token, by)
	}
}

func (r *Rules) checkNotContinued(problems *problem.List, claim *record.Claim) {
	earlier, continued := r.plan.continuedBy[claim.Token]
	switch {
	case !continued:
	case earlier.isNew && earlier.by != claim.Owner:
		r.cancelNotes(problems, earlier.by)
		if !problems.Failed() {
			problems.Errorf(nil, "Earlier plan was in the way",
				"An earlier plan replaced %s with %s, and this one has both. That plan is now cancelled: plan again.", claim.Owner, earlier.by)
		}
	default:
		refuseTwice(problems, claim.Owner)
	}
}

func refuseTwice(problems *problem.List, owner record.Owner) {
	problems.Errorf(problem.Path{"name"}, "Name is used twice",
		"Two resources in this plan are, or were, %s. Give each its own name. "+
			"Passing a name from one resource to another takes two applies: rename the old one first.", owner)
}

// checkName refuses a name that belongs to a claim other than the one continued.
func (r *Rules) checkName(problems *problem.List, c Change, from *record.Claim) {
	owner := c.owner()
	if from != nil && from.Owner == owner && !c.startsClaim() {
		return
	}
	for _, claim := range r.txn.Namesakes(owner) {
		if !claim.SharesWith(from) {
			r.refuseName(problems, c, claim)
			return
		}
	}
	// A lost claim may have the new name. Skip this check after a replacement's destroy: failing would lose the ports.
	if from != nil && from.Owner != owner && (!c.startsClaim() || r.txn.Claim(from.Token) != nil) {
		r.guard.NeedWhole(problems)
	}
}

func (r *Rules) refuseName(problems *problem.List, c Change, taken *record.Claim) {
	t := r.txn
	fact := fmt.Sprintf("Pool %q already has %s", t.Name, taken.Owner)
	if taken.Kind == record.KindPool {
		fact = fmt.Sprintf("Pool %q already exists", t.Name)
	}
	if taken.Workspace != t.Workspace {
		problems.Errorf(problem.Path{"name"}, "Name is taken", `%s, in %s. Choose another name or, to take it from that workspace, import it:

  import {
    to = portplan_%s.<name>
    id = %q
  }

If you are applying an earlier plan, plan again, under this run's workspace name, %q. If only the resource's address changed, add a moved block.`,
			fact, advice.Workspace(taken.Workspace), taken.Kind, taken.ID(t.Name), t.Workspace)
		return
	}
	if !r.isAvailable(taken) {
		problems.Errorf(problem.Path{"name"}, "Name is taken",
			"%s, which is another resource in this plan. Choose another name, or rename that one in an earlier apply.", fact)
		return
	}
	if r.run.repair == recovery.Resume && !c.startsClaim() {
		problems.Errorf(problem.Path{"name"}, "Name is taken",
			"%s, which this resource cannot take back, since it has a claim of its own. If no state has that one, run portplan release %s %s.", fact, t.Name, taken.Argument())
		return
	}
	problems.Errorf(problem.Path{"name"}, "Name is taken", `%s, in this workspace, %q. If an apply was interrupted before it saved state, run once more with PORTPLAN_REPAIR=resume, which takes back all that it left. Otherwise:

  - If you are applying an earlier plan, plan again, with write access.
  - If this resource's address changed, add a moved block.
  - If this plan renames the other one, apply that first.
  - If another state has this workspace name, as terraform test does, do not
    resume: give each its own workspace name and resource names.`, fact, t.Workspace)
}
