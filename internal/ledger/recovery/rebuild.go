package recovery

import (
	"cmp"
	"crypto/rand"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// File is what one state has in one pool.
type File struct {
	// Name is for messages.
	Name      string
	Resources []record.State
}

// Rebuilt counts what a rebuild did with some states' resources.
type Rebuilt struct {
	// Restored claims were missing or stale, and Confirmed ones were there already.
	Restored, Confirmed int
	// Ended ones have been destroyed, moved or taken over since the state was written.
	Ended int
	// Foreign ones belong to another ledger, and were left out.
	Foreign int
}

// Rebuild puts the claims of states into the ledger, and leaves the pool closed.
// Unless forced, it takes none of another ledger. After an error nothing has changed.
func (g *Guard) Rebuild(files []File, force bool) (Rebuilt, problem.List) {
	var counts Rebuilt
	var problems problem.List
	var states []record.State
	for _, file := range files {
		states = append(states, file.Resources...)
	}
	for _, state := range states {
		state.Claim(&problems)
	}
	if !force && !problems.Failed() {
		states, counts.Foreign = g.admit(&problems, files)
	}
	if problems.Failed() {
		return Rebuilt{}, problems
	}
	for i, state := range states {
		g.restore(&problems, state, "", &counts)
		if i == 0 {
			g.meetStamps(states...) // All at once, or each later stamp would rewrite the closure.
		}
	}
	return counts, problems
}

// Repair performs this run's step of a rebuild, if any, for one resource that is being read.
func (g *Guard) Repair(problems *problem.List, state record.State) {
	t := g.txn
	switch {
	case !g.rebuilding():
	case t.ReadOnly():
		t.RefuseReadOnly(problems)
	case g.repair == Rebuild:
		g.checkOverwrite(problems, "this state", state)
		if !problems.Failed() {
			g.restore(problems, state, t.Workspace, &Rebuilt{})
		}
	case state.Kind == record.KindPool && t.Claim(state.Token) != nil && t.RecordedClosure() != nil:
		g.finishRepair(problems)
	}
}

// restore adds one resource of a state to the ledger. workspace is "" unless this run is that state's own.
func (g *Guard) restore(problems *problem.List, state record.State, workspace string, counts *Rebuilt) {
	t, private := g.txn, g.txn.Private(state.Private)
	g.close("a rebuild was started", record.CauseLoss, private)
	t.Adopt(private.Stamp, false)
	g.markSeen(workspace, private.Workspace)
	workspace = cmp.Or(workspace, private.Workspace)

	claim, status := t.Compare(state)
	switch {
	case status == record.Missing, status == record.Current && private.Unrecorded, t.Retired()[state.Token].Ending == record.EndedByRelease:
		claim = g.recordState(problems, state, workspace, claim)
		counts.Restored++
		g.noteRealLoss("a rebuild found changes that a failover had lost", record.CauseLoss)
	case claim != nil:
		counts.Confirmed++
	default:
		counts.Ended++
	}
	if claim != nil && (state.Token != "" || claim.Provisional) {
		g.confirm(claim, state, workspace)
	}
}

// recordState records what a state has, in place of an earlier revision if there is one.
func (g *Guard) recordState(problems *problem.List, state record.State, workspace string, earlier *record.Claim) *record.Claim {
	t := g.txn
	claim := state.Claim(problems)
	if claim == nil {
		return nil
	}
	claim.Workspace = workspace
	if claim.Token == "" {
		claim.Token = rand.Text()
		claim.Provisional = true
	}
	if earlier != nil {
		claim.Workspace = cmp.Or(workspace, earlier.Workspace)
		claim.SharedSince = earlier.SharedSince
		t.Link(claim, t.Predecessors(earlier))
		claim.KeepTimes(earlier, t.Now())
	}
	t.Record(claim)
	event := record.NewEvent(record.Restored, earlier, claim)
	event.FormerWorkspace = claim.Workspace
	t.Log(event)
	return claim
}

// confirm notes that a state has a claim, and which deposed objects share its numbers.
func (g *Guard) confirm(claim *record.Claim, state record.State, workspace string) {
	t := g.txn
	for _, namesake := range t.Namesakes(claim.Owner) {
		if namesake.Provisional && namesake.Token != claim.Token {
			t.Retire(namesake, record.Retirement{Ending: record.Deleted}) // It only stood in for this claim, and no state has its token.
		}
	}
	confirmed := *claim
	confirmed.SeenBy = t.RecordedClosure().ID
	confirmed.Saved = len(t.Predecessors(claim))+len(state.Deposed) > 0
	if claim.Workspace != "" && !claim.IsIn(workspace) {
		confirmed.AlsoIn = record.WithNames(claim.AlsoIn, workspace)
	}
	for _, token := range state.Deposed {
		if !slices.Contains(claim.Replaces, token) {
			confirmed.Replaces = append(slices.Clip(confirmed.Replaces), token)
			confirmed.SharedSince = t.Now().Unix()
		}
	}
	t.Annotate(&confirmed)
	g.markSeen(claim.Workspaces()...)
	if missed := t.Missed()[claim.Token]; missed != nil {
		g.markSeen(missed.Workspace)
	}
}
