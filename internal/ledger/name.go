package ledger

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// enrol records that this run has planned a name and a claim, each of which
// may serve only one resource.
func (t *txn) enrol(problems *problem.List, p Proposal, from *Claim) {
	owner, token := p.owner(), ""
	if from != nil {
		token = from.Token
		if p.Prior != nil && p.Prior.Token != "" && t.claims[token] == from {
			t.withdrawMark(from)
		}
	}
	// Terraform plans a replacement twice: as an update, then as a creation.
	_, again := t.uses[p.Replaces]
	switch earlier, used := t.uses[token]; {
	case !used || p.Prior == nil:
	case earlier.replacing && earlier.by != from.Owner:
		problems.Errorf(nil, "Abandoned plan is in the way",
			"An earlier plan replaced %s with %s, and this one has both. That replacement is now cancelled: plan again.", from.Owner, earlier.by)
		return
	default:
		refuseTwice(problems, from.Owner)
		return
	}
	if _, planned := t.names[owner]; planned && !again {
		refuseTwice(problems, owner)
		return
	}
	if t.checkName(problems, p, from); problems.Failed() {
		return
	}
	if !p.Name.Unknown {
		remember(t, t.names, owner, struct{}{})
	}
	if token != "" {
		remember(t, t.uses, token, use{by: owner, replacing: p.Prior == nil})
	}
}

func refuseTwice(problems *problem.List, owner Owner) {
	problems.Errorf(problem.Path{"name"}, "Name is used twice",
		"Two resources in this plan are, or were, %s. Give each its own name. "+
			"Passing a name from one resource to another takes two applies: rename the old one first.", owner)
}

// checkName refuses a name that belongs to a claim other than the one continued.
func (t *txn) checkName(problems *problem.List, p Proposal, from *Claim) {
	owner := p.owner()
	if p.Prior != nil && from.Owner == owner {
		return
	}
	for _, claim := range t.named[owner] {
		if from == nil || claim.Token != from.Token {
			problems.Errorf(problem.Path{"name"}, "Name is taken", "%s", t.nameTaken(owner))
			return
		}
	}
}

func (t *txn) nameTaken(owner Owner) string {
	taken := fmt.Sprintf("Pool %q already has %s", t.name, owner)
	if owner.Kind == Pool {
		taken = fmt.Sprintf("Pool %q already exists", t.name)
	}
	return fmt.Sprintf(`%s, recorded for another resource or workspace. Choose another name, or:

  - If this resource's address changed, add a moved block.
  - If this plan renames or removes the other one, apply that first.
  - If it is tainted, plan without -refresh=false.
  - If you are applying an earlier plan, plan again.
  - To take it over, from another workspace or an interrupted apply, import it:

      import {
        to = portplan_%s.<name>
        id = %q
      }

One import block with for_each resumes all that an interrupted apply left out of state: the portplan_apps and portplan_services data sources list the names.`,
		taken, owner.Kind, owner.ID(t.name))
}

// disowned explains why a state can no longer change its claim.
func (t *txn) disowned(state State, standing standing) problem.List {
	var problems problem.List
	if standing == gone {
		problems.Errorf(nil, "Claim was deleted",
			"The ledger says that %s has been destroyed. Plan again with a refresh, which removes it from this state.", state.Owner)
		return problems
	}
	how := "imported by another resource or workspace"
	if t.retired[state.Token].Ending == replaced {
		how = "taken by a replacement (if that is in this state too, beside this deposed object, just apply)"
	}
	problems.Errorf(nil, "Claim was taken over",
		"The claim of %s was %s, so this state no longer owns it. This resource cannot be changed, and destroying it frees nothing. "+
			"Remove it from this configuration, or remove it from state and import it to take the claim back.",
		state.in(t.name), how)
	return problems
}
