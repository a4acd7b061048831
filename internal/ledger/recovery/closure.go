package recovery

import (
	"cmp"
	"crypto/rand"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
)

// Closure returns nil for a pool that is open.
func (g *Guard) Closure() *record.Closure { return cmp.Or(g.unrecorded, g.txn.RecordedClosure()) }

// closeFor closes the pool on a state's evidence, and waits for that very state.
func (g *Guard) closeFor(e evidence, state record.State) {
	t, private := g.txn, g.txn.Private(state.Private)
	g.close(e.why, e.cause, private)
	g.updateClosure(func(c *record.Closure) {
		c.Awaited = record.WithNames(c.Awaited, t.Workspace)
		c.Ledgers = record.WithNames(c.Ledgers, private.Stamp.Ledger)
	})
	g.noteRealLoss(e.why, e.cause)
	if _, status := t.Compare(state); status != record.Missing || state.Token == "" {
		return
	}
	if earlier := t.Missed()[state.Token]; earlier != nil && earlier.Revision > state.Revision && !earlier.Overridden {
		return
	}
	contents, _ := state.Contents() // Its token is awaited even if its numbers cannot be read.
	t.Put(record.MissedKey(state.Token), record.Missed{
		Owner: state.Owner, Revision: state.Revision, Holding: contents.Holding, Workspace: t.Workspace, Place: private.Stamp.Place,
	})
}

// noteRealLoss keeps a closure from calling its failover harmless, once something shows that it was not.
func (g *Guard) noteRealLoss(why string, cause record.Cause) {
	g.updateClosure(func(c *record.Closure) {
		if c.Cause == record.CauseFailover {
			c.By, c.At, c.Why, c.Cause = g.txn.Workspace, g.now(), why, cause
		}
	})
}

func (g *Guard) now() time.Time { return g.txn.Now().UTC().Truncate(time.Second) }

// close closes the pool, unless it is closed, and notes what a state knows of it.
// One with no identity takes that of the ledger that the state last saw.
func (g *Guard) close(why string, cause record.Cause, private record.Private) {
	unidentified := g.hasNoIdentity()
	if g.txn.RecordedClosure() == nil {
		g.startClosure(why, cause)
	}
	if unidentified {
		g.txn.Adopt(private.Stamp, true)
	}
	g.updateClosure(func(c *record.Closure) {
		c.Awaited = record.WithNames(c.Awaited, private.Workspaces...)
		c.Unidentified = unidentified && private.Stamp.Ledger == ""
		c.Meet(private.Stamp)
	})
}

func (g *Guard) meetStamps(states ...record.State) {
	g.updateClosure(func(c *record.Closure) {
		for _, state := range states {
			c.Meet(g.txn.Private(state.Private).Stamp)
		}
	})
}

func (g *Guard) hasNoIdentity() bool {
	closure := g.txn.RecordedClosure()
	return g.txn.Blank() || closure != nil && closure.Unidentified
}

// startClosure replaces any earlier closure, whose rebuilds then no longer count.
func (g *Guard) startClosure(why string, cause record.Cause) {
	t := g.txn
	closure := record.Closure{
		ID: rand.Text()[:record.IDLength], By: t.Workspace, At: g.now(),
		Why: why, Cause: cause, Awaited: t.Workspaces(),
	}
	if earlier := t.RecordedClosure(); earlier != nil {
		closure.Awaited = record.WithNames(closure.Awaited, slices.Concat(earlier.Awaited, earlier.Seen)...)
		closure.Ledgers, closure.Epoch, closure.Until = earlier.Ledgers, earlier.Epoch, earlier.Until
		if earlier.Cause != record.CauseFailover {
			closure.By, closure.At, closure.Why, closure.Cause = earlier.By, earlier.At, earlier.Why, earlier.Cause // A failover must not make a real loss look harmless.
		}
	}
	t.CountChange()
	t.Put(record.ClosureKey, closure)
	t.Log(record.Event{Action: record.Closed, Owner: t.Owner(), Note: why})
}

// updateClosure does nothing in an open pool. change must replace the closure's lists, and not edit them.
func (g *Guard) updateClosure(change func(*record.Closure)) {
	recorded := g.txn.RecordedClosure()
	if recorded == nil {
		return
	}
	closure := *recorded
	change(&closure)
	if !reflect.DeepEqual(&closure, recorded) {
		g.txn.Put(record.ClosureKey, closure)
	}
}

// markSeen records that the states of some workspaces have been rebuilt, or given up.
func (g *Guard) markSeen(workspaces ...string) {
	g.updateClosure(func(c *record.Closure) { c.Seen = record.WithNames(c.Seen, workspaces...) })
}

// Waiting is what a closed pool waits for.
type Waiting struct {
	// Workspaces are those whose state has not been seen whole.
	Workspaces []string
	// Unconfirmed claims are in the ledger, and no state has shown them.
	Unconfirmed []*record.Claim
	// Missed claims are in a state, and not in the ledger.
	Missed []*record.Missed
}

// Waiting returns the zero value for an open pool.
func (g *Guard) Waiting() Waiting {
	closure := g.Closure()
	if closure == nil {
		return Waiting{}
	}
	return Waiting{g.awaited(closure), g.unconfirmed(closure), g.missed()}
}

func (g *Guard) awaited(closure *record.Closure) []string {
	names := slices.DeleteFunc(slices.Clone(closure.Awaited), func(name string) bool {
		_, seen := slices.BinarySearch(closure.Seen, name)
		return seen
	})
	for _, claim := range g.unconfirmed(closure) {
		names = append(names, claim.Workspace)
	}
	for _, missed := range g.missed() {
		names = append(names, missed.Workspace)
	}
	return record.WithNames(nil, names...)
}

func (g *Guard) unconfirmed(closure *record.Closure) []*record.Claim {
	return g.txn.Claims(func(claim *record.Claim) bool { return !closure.Found(claim) })
}

func (g *Guard) missed() []*record.Missed {
	var awaited []*record.Missed
	for _, token := range slices.Sorted(maps.Keys(g.txn.Missed())) {
		if missed := g.txn.Missed()[token]; !missed.Overridden && g.txn.StillMissing(missed) {
			awaited = append(awaited, missed)
		}
	}
	return awaited
}

// Abandon stops waiting for the workspaces that match, and for the claims that they have missed.
func (g *Guard) Abandon(matches func(workspace string) bool) {
	if closure := g.txn.RecordedClosure(); closure != nil {
		g.markSeen(slices.DeleteFunc(slices.Clone(closure.Awaited), func(name string) bool { return !matches(name) })...)
	}
	for _, missed := range g.missed() {
		if matches(missed.Workspace) {
			overridden := *missed
			overridden.Overridden = true
			g.txn.Put(record.MissedKey(missed.Token), overridden)
		}
	}
}

// NoteDestroyed ends the wait for a missed claim that its state has given up.
func (g *Guard) NoteDestroyed(state record.State) {
	if g.txn.Missed()[state.Token] != nil && g.txn.Claim(state.Token) == nil {
		g.txn.Retire(&record.Claim{Owner: state.Owner, Token: state.Token, Revision: state.Revision}, record.Retirement{Ending: record.Deleted})
	}
}
