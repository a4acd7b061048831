package recovery

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// evidence is what one resource's state shows.
type evidence struct {
	why   string
	cause record.Cause
	// dismissal, if set, says why this is no evidence about this ledger, and what to do.
	dismissal string
}

// Examine compares a state with the ledger, and acts on any sign that the ledger
// has lost something.
func (g *Guard) Examine(problems *problem.List, state record.State) (*record.Claim, record.Status) {
	t := g.txn
	claim, status := t.Compare(state)
	stamp := t.Private(state.Private).Stamp
	switch {
	case status == record.Missing && state.Token == "" && g.isWholeFor(stamp):
		return nil, record.Gone // The claim that it imported has been renamed since.
	case status == record.Missing:
		g.act(problems, g.weighMissing(state, stamp), state)
		return claim, status
	case g.isBehind(stamp):
		e := evidence{why: fmt.Sprintf("the state of %s has seen changes that the ledger lacks", state.Owner), cause: g.causeOf(stamp)}
		if g.Closure() == nil {
			g.act(problems, e, state)
		}
		g.closeFor(e, state) // A closure records every stamp, so that force is final for it.
	}
	if state.Token != "" && !g.sawKnownToken {
		g.sawToken()
	}
	return claim, status
}

// MissMove acts on a claim that another pool says has moved here, and that is not here.
func (g *Guard) MissMove(problems *problem.List, state record.State) {
	e := evidence{why: state.String() + " has moved into the pool, and the ledger has no record of that"}
	if g.isOverridden(state, record.Stamp{}) {
		e.dismissal = overriddenAdvice
	}
	g.act(problems, e, state)
}

// sawToken runs once the ledger knows a token of this state. The state then belongs here, so its missing
// claims are a loss, and close the pool.
func (g *Guard) sawToken() {
	txn.Assign(g.txn, &g.sawKnownToken, true)
	for _, state := range g.unknownStates {
		g.closeFor(evidence{why: g.describeMissing(state)}, state)
	}
}

// isWholeFor reports whether the pool is open, and has all that a stamp has seen.
func (g *Guard) isWholeFor(stamp record.Stamp) bool {
	ours := stamp.Ledger == "" || g.txn.Identity().AnswersTo(stamp)
	return ours && !g.txn.Blank() && g.Closure() == nil && !g.isBehind(stamp)
}

func (g *Guard) isBehind(stamp record.Stamp) bool {
	madeElsewhere := stamp.OnlyRead && stamp.Place != g.txn.Place()
	return g.txn.Identity().IsBehind(stamp) && !madeElsewhere && !g.isOtherKind(stamp)
}

// isOtherKind reports whether the state last used the default file and this run a configured store, or the
// reverse. It is false if the ledger was moved from one to the other.
func (g *Guard) isOtherKind(stamp record.Stamp) bool {
	id := g.txn.Identity()
	if stamp.Ledger == "" {
		return false
	}
	if g.txn.Place() == record.DefaultFile {
		return stamp.Place != record.DefaultFile && !id.AnswersTo(stamp)
	}
	return stamp.Place == record.DefaultFile && (!id.AnswersTo(stamp) || !slices.Contains(id.Places, stamp.Place))
}

// causeOf tells a stamp that this very ledger gave from one that a clone or another ledger may have.
func (g *Guard) causeOf(stamp record.Stamp) record.Cause {
	if g.txn.Identity().AnswersTo(stamp) && g.hasLivedAt(stamp.Place) {
		return record.CauseLoss
	}
	return record.CauseStranger
}

func (g *Guard) hasLivedAt(place record.Place) bool {
	return place == g.txn.Place() || slices.Contains(g.txn.Identity().Places, place)
}

// weighMissing decides what it means that the ledger lacks a state's claim.
func (g *Guard) weighMissing(state record.State, stamp record.Stamp) evidence {
	t, id := g.txn, g.txn.Identity()
	e := evidence{why: g.describeMissing(state), cause: g.causeOf(stamp)}
	switch {
	case g.isOverridden(state, stamp):
		e.dismissal = overriddenAdvice
	case g.isOtherKind(stamp):
		e.dismissal = g.explainOtherKind()
	case t.Blank(), t.Claim(state.Token) != nil:
	case id.AnswersTo(stamp) && stamp.At <= id.Forgotten:
		e.dismissal = "It may have been destroyed long ago. If so, remove it with terraform state rm."
	case g.mayBeOurs(stamp), g.isMadeAnew(stamp), g.sawKnownToken:
	default:
		txn.Assign(t, &g.unknownStates, append(g.unknownStates, state))
		e.dismissal = "It was applied with another ledger, so this is probably the wrong store. " + advice.Store(t.Store)
	}
	return e
}

// isOverridden reports whether a forced reopening went on without this very claim.
func (g *Guard) isOverridden(state record.State, stamp record.Stamp) bool {
	missed := g.txn.Missed()[state.Token]
	if missed == nil || !missed.Overridden {
		return false
	}
	// A token has one record, so two clones would otherwise close the pool in turn.
	return missed.Revision == state.Revision && missed.Place == stamp.Place || g.MayBeOfClone(state)
}

// mayBeOurs reports whether a stamp could be this ledger's. One with no Born took its ID from the pool's
// token, which a replacement changed, so there the address decides.
func (g *Guard) mayBeOurs(stamp record.Stamp) bool {
	id := g.txn.Identity()
	return stamp.Ledger == "" || id.AnswersTo(stamp) || id.Born == 0 && stamp.Place == g.txn.Place()
}

// isMadeAnew reports whether this ledger was created after a stamp, and so may replace a lost one. If both
// the store and the pool's workspace differ, it is another environment instead.
func (g *Guard) isMadeAnew(stamp record.Stamp) bool {
	here := g.stampNow()
	otherWorkspace := stamp.PoolWorkspace != "" && here.PoolWorkspace != "" && stamp.PoolWorkspace != here.PoolWorkspace
	return g.txn.Identity().Born > stamp.At && (stamp.Place == here.Place || !otherWorkspace)
}

func (g *Guard) act(problems *problem.List, e evidence, state record.State) {
	if e.dismissal == "" {
		g.closeFor(e, state)
	}
	g.refuse(problems, g.explainRefusal(e))
}
