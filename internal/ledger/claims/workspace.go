package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// These are the summaries of warnings that a run should give only once.
const (
	OtherWorkspace = "Claim was last applied under another workspace name"
	TakenBack      = "Claims are taken back"
)

// maxOtherNames bounds a claim whose workspace has another name in every run.
const maxOtherNames = 8

// recordToken records what follows from a state's having the token of a live claim.
func (r *Rules) recordToken(problems *problem.List, token string) {
	r.markSaved(token)
	r.recordWorkspace(problems, token)
}

// recordWorkspace keeps a claim's workspace names true, so that releasing a dead name frees no live port.
func (r *Rules) recordWorkspace(problems *problem.List, token string) {
	t := r.txn
	claim := *t.Claim(token)
	switch {
	case r.run.repair == recovery.Rename:
		r.reassign(problems, claim)
	case claim.Workspace != "" && claim.Workspace != t.Workspace:
		problems.Warnf(nil, OtherWorkspace,
			"This state has %s, which was last applied from workspace %q, and this is %q. If this state is a copy of that one, do not apply it. "+
				"If the workspace was renamed or split, apply once with PORTPLAN_REPAIR=rename. If its name differs from runner to runner, set the provider's workspace.",
			claim.In(t.Name), claim.Workspace, t.Workspace)
		if !claim.IsIn(t.Workspace) && len(claim.AlsoIn) < maxOtherNames {
			claim.AlsoIn = record.WithNames(claim.AlsoIn, t.Workspace)
			t.Annotate(&claim)
			t.NoteChangeIn(t.Workspace)
		}
	}
}

// reassign leaves a claim only this run's workspace name.
func (r *Rules) reassign(problems *problem.List, claim record.Claim) {
	t := r.txn
	switch {
	case claim.Workspace == t.Workspace && len(claim.AlsoIn) == 0:
	case t.ReadOnly():
		t.RefuseReadOnly(problems)
	default:
		t.Log(record.NewEvent(record.Reassigned, &claim, &claim))
		claim.Workspace, claim.AlsoIn = t.Workspace, nil
		t.Annotate(&claim)
		t.NoteChangeIn(t.Workspace)
	}
}

// checkTakeover is for a resource that will end a claim whose token its state lacks.
func (r *Rules) checkTakeover(problems *problem.List, claim *record.Claim) {
	t := r.txn
	if successors := t.Successors(claim); len(successors) > 0 {
		problems.Errorf(nil, "Claim is being replaced",
			"Another state is replacing %s with %s, which has its ports. Let that apply finish, or take over the new one.", claim.In(t.Name), successors[0].Owner)
		return
	}
	if claim.Workspace != "" && claim.Workspace != t.Workspace {
		problems.Warnf(nil, "Claim is taken over from another workspace",
			"This plan takes %s from workspace %q, which can then no longer change it. Remove it from that configuration.", claim.In(t.Name), claim.Workspace)
	}
}

// disowned explains why a state can no longer change its claim.
func (r *Rules) disowned(state record.State, status record.Status) problem.List {
	var problems problem.List
	if status == record.Gone {
		problems.Errorf(nil, "Claim has ended",
			"The ledger says that %s has been destroyed, released or moved. Plan again with a refresh, which brings this state up to date.", state.In(r.txn.Name))
		return problems
	}
	problems.Errorf(nil, "Claim was taken over",
		"The claim of %s was taken over by another resource, in %s, so this state no longer owns it. This resource cannot be changed, and destroying it frees nothing. "+
			"Remove it from this configuration; or, to take the claim back, remove it with terraform state rm and then import it.",
		state.In(r.txn.Name), advice.Workspace(r.txn.Retired()[state.Token].By))
	return problems
}
