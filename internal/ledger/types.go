package ledger

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/claims"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/view"
)

// These are defined, and described, in the packages below.
type (
	// Kind is a kind of resource.
	Kind = record.Kind
	// Owner names a resource within a pool.
	Owner = record.Owner
	// Claim is an applied resource.
	Claim = record.Claim
	// Contents is what a claim records about its resource.
	Contents = record.Contents
	// State is what a workspace's state says of a resource.
	State = record.State
	// Event is one change in a pool's history.
	Event = record.Event
	// Action is what an Event did.
	Action = record.Action
	// Port is one port, or block of ports, of a claim.
	Port = record.Port
	// Clash is a number that two claims have.
	Clash = record.Clash
	// Closure says why a pool is closed.
	Closure = record.Closure

	// Proposal is a resource as its configuration would have it.
	Proposal = claims.Proposal
	// Planned is the outcome of a plan.
	Planned = claims.Planned
	// Applied is the outcome of an apply.
	Applied = claims.Applied
	// Reading is the outcome of a refresh.
	Reading = claims.Reading
	// Selection chooses claims to release.
	Selection = claims.Selection
	// Choice is the claims that a Selection frees.
	Choice = claims.Choice

	// Repair is a value of PORTPLAN_REPAIR.
	Repair = recovery.Repair
	// StateFile is what one state has in one pool.
	StateFile = recovery.File
	// Rebuilt counts what a rebuild did.
	Rebuilt = recovery.Rebuilt

	// Snapshot is all that the ledger knows of a pool.
	Snapshot = view.Snapshot
	// View is a pool as its data source shows it.
	View = view.Pool
	// Usage says how a pool's numbers are used.
	Usage = view.Usage
	// Allocation is one claimed port or block.
	Allocation = view.Allocation
	// Hold is a number that a plan counts on, or that was freed lately.
	Hold = view.Hold
)

// The kinds of resource. Port is the name of a type, so that kind's is longer.
const (
	Pool     = record.KindPool
	App      = record.KindApp
	Service  = record.KindService
	PortKind = record.KindPort
)

// The repairs.
const (
	NoRepair = recovery.NoRepair
	Rebuild  = recovery.Rebuild
	Done     = recovery.Done
	Resume   = recovery.Resume
	Rename   = recovery.Rename
)
