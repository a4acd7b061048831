package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Reopen lets a closed pool give numbers again. Unless forced, it refuses while
// the pool waits for anything. It frees no claim. In an open pool it only
// records what the store's address says of failovers.
func (g *Guard) Reopen(force bool) problem.List {
	t, closure := g.txn, g.txn.RecordedClosure()
	if closure == nil {
		if !t.Blank() && t.SaidOfFailovers() != t.Identity().Lossless {
			t.CountChange()
		}
		return nil
	}
	waiting := g.Waiting()
	unfinished := g.checkRebuilt(waiting)
	if unfinished.Failed() && !force {
		return unfinished
	}
	g.Abandon(func(string) bool { return true })
	t.CountChange()
	id := t.Identity()
	earlier := cmp.Or(id.Forced, &record.Forced{Epoch: id.Epoch})
	id.Forced = nil
	if unfinished.Failed() {
		id.Forced = &record.Forced{Epoch: earlier.Epoch, Until: max(earlier.Until, closure.Until)}
	}
	id.Epoch = max(id.Epoch+1, closure.Epoch+1, id.At)
	t.Put(record.IdentityKey, id)
	t.Delete(record.ClosureKey)

	event := record.Event{Action: record.Reopened, Owner: t.Owner()}
	if len(waiting.Workspaces) > 0 {
		event.Note = "without the state of " + problem.JoinQuoted(waiting.Workspaces)
	}
	t.Log(event)
	return nil
}

func (g *Guard) checkRebuilt(waiting Waiting) problem.List {
	t, closure := g.txn, g.txn.RecordedClosure()
	var steps, unseen, missed, unconfirmed []string
	for _, workspace := range waiting.Workspaces {
		if !slices.Contains(closure.Seen, workspace) {
			unseen = append(unseen, advice.Workspace(workspace))
		}
	}
	for _, m := range waiting.Missed {
		missed = append(missed, fmt.Sprintf("%s in %s", m.Owner, advice.Workspace(m.Workspace)))
	}
	for _, claim := range waiting.Unconfirmed {
		if claim.Workspace == "" || slices.Contains(closure.Seen, claim.Workspace) {
			unconfirmed = append(unconfirmed, claim.Argument())
		}
	}
	if len(unseen) > 0 {
		steps = append(steps, fmt.Sprintf("It has not seen the state of %s. Rebuild from each; for one that no longer exists, run portplan release %s --workspace NAME.", problem.Join(unseen), t.Name))
	}
	if len(missed) > 0 {
		steps = append(steps, fmt.Sprintf("A plan found %s, which no rebuilt state has as it was then. Rebuild from the latest state, not from a backup.", problem.Join(missed)))
	}
	if len(unconfirmed) > 0 {
		steps = append(steps, fmt.Sprintf("No rebuilt state has %s. Look for another state that has them; if they were destroyed or replaced after the backup, run portplan release %s KIND/NAME.",
			problem.Join(unconfirmed), t.Name))
	}
	var problems problem.List
	if len(steps) > 0 {
		problems.Errorf(nil, "Rebuild is not finished", "Pool %q stays closed. %s To go on without them, keeping the claims that the ledger has, run portplan reopen %[1]s --force.%[3]s",
			t.Name, strings.Join(steps, " "), advice.Command(t.Program))
	}
	return problems
}

func (g *Guard) finishRepair(problems *problem.List) {
	t := g.txn
	problems.Add(g.Reopen(false))
	if problems.Failed() {
		return
	}
	problems.Warnf(nil, "Rebuild is done", "Pool %q has %s and gives new numbers again. Unset PORTPLAN_REPAIR.",
		t.Name, problem.Count(t.Claimed().Numbers().Len(), "claimed port"))
	if clashes := t.DescribeClashes(t.UniquePer()); clashes != "" {
		problems.Warnf(nil, "Port has two owners", "In pool %q, the rebuild found that %s. Pin one of each pair to another number.", t.Name, clashes)
	}
}
