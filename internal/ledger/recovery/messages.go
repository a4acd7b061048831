package recovery

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/advice"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

const (
	lagAdvice        = "The store is a standby, which is probably just behind its primary: plan again in a moment, or use the primary."
	overriddenAdvice = "The pool was reopened without it. If this state belongs to another ledger, set that store. If its ports are in use here, rebuild from it; if not, remove it with terraform state rm."
)

func (g *Guard) describeMissing(state record.State) string {
	if g.txn.Claim(state.Token) != nil {
		return fmt.Sprintf("state has %s, and the ledger has only an earlier revision of it", state.Owner)
	}
	return fmt.Sprintf("state has %s, and the ledger has no record of it", state.Owner)
}

func (g *Guard) explainOtherKind() string {
	if g.txn.Place() == record.DefaultFile {
		return "This run names no store, and the state last used a configured one: set the provider's store, or PORTPLAN_STORE."
	}
	return "The state last used the default file, portplan.db. If that was a trial, destroy it with no store set, and apply again here. " +
		"To bring its ports here, rebuild from it. " + advice.RecoveryGuide
}

// explainRefusal runs after any attempt to close the pool.
func (g *Guard) explainRefusal(e evidence) string {
	t := g.txn
	fact := fmt.Sprintf("In pool %q of %s, %s. Every port in state is kept, but", t.Name, t.Store, e.why)
	switch {
	case e.dismissal != "":
		return fmt.Sprintf("%s this workspace gets no new numbers and no data source.\n\n%s", fact, e.dismissal)
	case g.Closure() == nil && t.Server().Standby:
		return fmt.Sprintf("%s this run gets no new numbers and no data source.\n\n%s", fact, lagAdvice)
	case g.Closure() == nil:
		return fact + " this run gets no new numbers and no data source.\n\nIt may not write, so the pool is STILL OPEN to others, who could be given those ports. " +
			"Check the store, and then plan this workspace with write access, which closes the pool."
	}
	step := advice.Reopening(t.Name, e.cause)
	if t.ClaimCount() == 0 {
		step = advice.Store(t.Store) + " " + step
	}
	return fmt.Sprintf("%s the pool is now closed to every workspace.\n\n%s %s%s", fact, step, advice.RecoveryGuide, advice.Command(t.Program))
}

func (g *Guard) explainClosure() string {
	t, closure := g.txn, g.Closure()
	step := advice.Reopening(t.Name, closure.Cause)
	switch {
	case g.repair == Rebuild:
		step = "PORTPLAN_REPAIR=rebuild is set, so this run puts back each claim that it reads. It closes the pool in every run, so unset it afterwards. " +
			"When every workspace has run, run the pool's own with PORTPLAN_REPAIR=done."
	case closure.ID == "" && closure.Cause != record.CauseFailover && t.Server().Standby:
		step = lagAdvice
	}
	return fmt.Sprintf("Pool %q %s. It gives no new numbers and answers no data source.\n\n%s %s%s", t.Name, closure, step, advice.RecoveryGuide, advice.Command(t.Program))
}

// WarnOfClash reports two owners of one number or name, which only a rebuild records.
func (g *Guard) WarnOfClash(problems *problem.List, claim *record.Claim) {
	t := g.txn
	if id := t.Identity(); id.Epoch == 0 && id.Born != 0 && t.RecordedClosure() == nil {
		return // The pool has never been rebuilt.
	}
	orRelease := "If no state has the other any more, free it with portplan release." + advice.Command(t.Program)
	if number, rival := g.rivalOf(claim); rival != nil {
		problems.Warnf(nil, "Port has two owners", "In pool %q, a rebuild recorded port %d for both %s and %s%s. Pin one of them to another number. %s",
			t.Name, number, claim.Describe(number), rival.Describe(number), advice.Elsewhere(rival, t.Workspace), orRelease)
	}
	for _, namesake := range t.Namesakes(claim.Owner) {
		if !namesake.SharesWith(claim) {
			problems.Warnf(nil, "Name has two owners", "A rebuild recorded a second %s%s. Rename or destroy one of them. %s",
				claim.In(t.Name), advice.Elsewhere(namesake, t.Workspace), orRelease)
			return
		}
	}
}

// rivalOf returns the lowest number that a claim has beside another, and that other.
func (g *Guard) rivalOf(claim *record.Claim) (shared int, rival *record.Claim) {
	for block, use := range claim.Uses() {
		for other := range g.txn.Claimed().Meetings(g.txn.UniquePer(), block, use) {
			if !other.Who.SharesWith(claim) && (rival == nil || other.Start < shared) {
				shared, rival = other.Start, other.Who
			}
		}
	}
	return shared, rival
}
