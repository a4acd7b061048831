package recovery

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/txn"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// OnLoad closes the pool in the commit that would otherwise hide the store's evidence.
// before is the identity that this run had seen.
func (g *Guard) OnLoad(before record.Identity, loss store.Loss) {
	t := g.txn
	switch {
	case loss.Evidence != "" && !loss.Failover:
		g.unrecorded = &record.Closure{Why: loss.Evidence}
	case loss.Failover && t.SaidOfFailovers() != t.Server().Cluster:
		g.unrecorded = &record.Closure{Why: loss.Evidence, Cause: record.CauseFailover}
	case before.Serial > 0 && (t.Identity().ID != before.ID || t.Identity().IsBehind(before.Stamp())):
		g.unrecorded = &record.Closure{Why: "the ledger lost changes while that run was using it"}
	}
	if g.unrecorded != nil && !t.ReadOnly() {
		g.startClosure(g.unrecorded.Why, g.unrecorded.Cause)
		txn.Assign(t, &g.unrecorded, nil)
	}
}
