package recovery

import "github.com/portplan/terraform-provider-portplan/internal/ledger/record"

// stampNow is the stamp of the ledger as this run has it.
func (g *Guard) stampNow() record.Stamp {
	t := g.txn
	stamp := t.Identity().Stamp()
	stamp.At = max(stamp.At, t.Now().UnixMilli())
	stamp.Place = t.Place()
	if own := t.Named(t.Owner()); own != nil && own.Workspace != "" {
		stamp.PoolWorkspace = record.ShortHash(own.Workspace)
	}
	return stamp
}

// StampChanged returns private state for a resource that this run has just written.
func (g *Guard) StampChanged(kind record.Kind, earlier record.Private) record.Private {
	return g.stamped(kind, earlier, g.stampNow())
}

// StampRead returns private state for a resource that matches the ledger. Unless it was
// last changed in this store, its new stamp is evidence only about this one.
func (g *Guard) StampRead(kind record.Kind, earlier record.Private) record.Private {
	old, now := earlier.Stamp, g.stampNow()
	now.OnlyRead = old.OnlyRead || old.Place != now.Place
	recent := now.At-old.At < record.Day.Milliseconds()
	if recent && old.Ledger == now.Ledger && old.Epoch == now.Epoch && old.Serial == now.Serial {
		now = old // An apply with no changes then leaves state as it is.
	}
	return g.stamped(kind, earlier, now)
}

// stamped keeps the earlier stamp in a closed pool, since what that has is in doubt.
func (g *Guard) stamped(kind record.Kind, earlier record.Private, stamp record.Stamp) record.Private {
	private := record.Private{Stamp: stamp, Workspace: g.txn.Workspace}
	switch {
	case g.Closure() != nil:
		private.Stamp, private.Workspaces = earlier.Stamp, earlier.Workspaces
	case kind == record.KindPool:
		private.Workspaces = g.txn.Workspaces()
	}
	return private
}
