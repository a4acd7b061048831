// Package plandiff finds the ports that a plan of Terraform or OpenTofu adds,
// moves or frees. It does no I/O.
//
// It goes by numbers, not by the plan's actions: a port that keeps its number
// is no change, whatever happens to its resource, its name or its pool.
package plandiff

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Action is what a plan does to a port. Those that can break a client come first.
type Action int

const (
	// Moved is a port that gets another number.
	Moved Action = iota
	// Freed is a port that its resource gives up.
	Freed
	// Shrunk is a block that keeps its start, and uses or owns fewer numbers.
	Shrunk
	// Unknown is a port of which only the apply can tell any of this.
	Unknown
	// Grown is the reverse of Shrunk.
	Grown
	// Added is a new port. Its number may be unknown.
	Added
)

// Change is one port that a plan changes. Before or After is nil where the port does not exist.
type Change struct {
	Action        Action
	Before, After *Port
}

// Latest returns the port as the plan leaves it, or else as it was.
func (c Change) Latest() *Port { return cmp.Or(c.After, c.Before) }

// Port is one named port, or block, of a resource.
type Port struct {
	*Resource
	// Name is empty for a portplan_port, and where the resource's names are unknown.
	Name string
	// Block is the numbers in use. It is empty if they are unknown.
	Block ports.Block
	// Owned counts the numbers that the block may grow to.
	Owned    int
	Protocol string
}

// Known reports whether the plan has the port's numbers.
func (p *Port) Known() bool { return p.Block.Size > 0 }

// Resource is an owner of ports, before or after a plan.
type Resource struct {
	Address string
	// Pool is empty if there is none, or if PoolUnknown is set.
	Pool        string
	PoolUnknown bool
	// PoolSensitive and NumberSensitive mark what Terraform's own output hides.
	PoolSensitive, NumberSensitive bool

	kind, name string
	// deposed tells apart the objects that an unfinished replacement has left at one address.
	deposed string
	ports   []*Port
	// namesUnknown is set where the plan cannot list the ports.
	namesUnknown bool
}

// Changes returns the changes in the output of terraform show -json, by action, address and
// number. An error's text follows the file's name in a sentence.
func Changes(plan []byte) ([]Change, error) {
	before, after, err := read(plan)
	if err != nil {
		return nil, err
	}
	changes := compare(before, after)
	slices.SortStableFunc(changes, func(x, y Change) int {
		a, b := x.Latest(), y.Latest()
		return cmp.Or(cmp.Compare(x.Action, y.Action), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Block.Start, b.Block.Start))
	})
	return changes, nil
}
