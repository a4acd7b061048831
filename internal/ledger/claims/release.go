package claims

import (
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Selection chooses claims to release. Each part that is set narrows it, and the
// zero value chooses none. A pool's definition is chosen only by name.
type Selection struct {
	// Workspaces and Except are patterns, in which * is any text.
	Workspaces, Except []string
	// Before, if set, leaves out a workspace that has changed since, or whose age is unknown.
	Before time.Time
	// LastChanges has when each workspace last changed a claim in the other pools.
	LastChanges map[string]time.Time
	Owners      []record.Owner
}

// Choice is the claims that a Selection frees.
type Choice struct {
	Freed []*record.Claim
	// Shared claims are spared because they also have a workspace name outside the selection.
	Shared []*record.Claim
	// Found claims are spared because the rebuild of a closed pool has found them in a state.
	Found []*record.Claim
}

// Names reports whether a workspace fits the patterns, whatever its age. An unknown one fits none.
func (s Selection) Names(workspace string) bool {
	matches := func(pattern string) bool { return policy.Match(pattern, workspace) }
	return workspace != "" && slices.ContainsFunc(s.Workspaces, matches) && !slices.ContainsFunc(s.Except, matches)
}

func (r *Rules) selects(s Selection, workspace string) bool {
	if named := s.Names(workspace); !named || s.Before.IsZero() {
		return named
	}
	here, dated := r.txn.LastChanges()[workspace]
	return dated && time.Unix(here, 0).Before(s.Before) && s.LastChanges[workspace].Before(s.Before)
}

// Choose returns what Release would free, and changes nothing.
func (r *Rules) Choose(s Selection) (Choice, problem.List) {
	named := make(map[record.Owner][]*record.Claim, len(s.Owners))
	for _, owner := range s.Owners {
		named[owner] = nil
	}
	selected := func(workspace string) bool { return r.selects(s, workspace) }
	unselected := func(workspace string) bool { return !r.selects(s, workspace) }
	byWorkspace := len(s.Workspaces) > 0
	concerned := r.txn.Claims(func(claim *record.Claim) bool {
		_, isNamed := named[claim.Owner]
		if isNamed && claim.Saved && len(r.txn.Predecessors(claim)) > 0 {
			return false // It is in use. The name means the claim that it replaced, if no destroy of that ever came.
		}
		fits := isNamed || len(s.Owners) == 0 && byWorkspace && claim.Kind != record.KindPool
		return fits && (!byWorkspace || slices.ContainsFunc(claim.Workspaces(), selected))
	})

	var choice Choice
	for _, claim := range concerned {
		named[claim.Owner] = append(named[claim.Owner], claim)
		switch {
		case r.guard.Closure().Found(claim):
			choice.Found = append(choice.Found, claim)
		case byWorkspace && slices.ContainsFunc(claim.Workspaces(), unselected):
			choice.Shared = append(choice.Shared, claim)
		default:
			choice.Freed = append(choice.Freed, claim)
		}
	}
	var problems problem.List
	for _, owner := range s.Owners {
		r.checkNamed(&problems, owner, named[owner])
	}
	if problems.Failed() {
		return Choice{}, problems
	}
	return choice, nil
}

// checkNamed refuses a name that would probably free a live claim. After a
// restore, a name may have a dead owner beside the live one.
func (r *Rules) checkNamed(problems *problem.List, owner record.Owner, namesakes []*record.Claim) {
	if len(namesakes) == 0 {
		problems.Errorf(nil, "Claim not found", "Nothing was freed, because pool %q has no %s, or none in that workspace.", r.txn.Name, owner)
		return
	}
	closure, first := r.guard.Closure(), namesakes[0]
	notFound := func(claim *record.Claim) bool { return !closure.Found(claim) }
	stranger := slices.IndexFunc(namesakes, func(claim *record.Claim) bool { return !claim.SharesWith(first) })
	switch {
	case !slices.ContainsFunc(namesakes, notFound):
		problems.Errorf(nil, "Claim is in use",
			"Nothing was freed, because the rebuild has found %s in a state. If that state no longer counts, free it after the pool is reopened.", owner)
	case closure == nil && stranger >= 0:
		problems.Errorf(nil, "Name has two owners",
			"Nothing was freed, because %s has one claim from %s and another from %s. Say whose to free, with --workspace. "+
				"If that does not tell them apart, rebuild the pool first: until it is reopened, a name frees only what no state has.",
			owner, advice.Workspace(first.Workspace), advice.Workspace(namesakes[stranger].Workspace))
	}
}

// Release frees claims that no state will ever destroy. A closed pool stops
// waiting for a workspace that is released whole.
func (r *Rules) Release(s Selection) (Choice, problem.List) {
	t := r.txn
	choice, problems := r.Choose(s)
	for _, claim := range choice.Freed {
		t.Retire(claim, record.Retirement{Ending: record.EndedByRelease})
		r.placer.Free(claim.Owner, claim.Holding)
		t.Log(record.NewEvent(record.Released, claim, nil))
	}
	if len(s.Owners) == 0 {
		r.guard.Abandon(func(workspace string) bool { return r.selects(s, workspace) })
	}
	if !s.Before.IsZero() {
		t.DateWorkspaces() // Even in a pool that no one else writes to, their age then starts to count.
	}
	return choice, problems
}
