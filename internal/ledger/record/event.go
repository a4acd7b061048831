package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// Action is what an Event did.
type Action string

// The actions. Closed and Reopened are of a whole pool.
const (
	Claimed    Action = "claimed"
	Changed    Action = "changed"
	Replaced   Action = "replaced"
	TakenOver  Action = "taken over"
	Reassigned Action = "reassigned"
	Freed      Action = "freed"
	Released   Action = "released"
	Restored   Action = "restored"
	Closed     Action = "closed"
	Reopened   Action = "reopened"
)

// Event is one change in a pool's history.
type Event struct {
	At time.Time `json:"at"`
	// Workspace made the change. For the portplan command it names the person.
	Workspace string `json:"workspace"`
	Action    Action `json:"action"`
	Owner
	// FormerName and FormerWorkspace are set if the claim had others before.
	FormerName      string `json:"former_name,omitempty"`
	FormerWorkspace string `json:"former_workspace,omitempty"`

	Added     []Port   `json:"added,omitempty"`
	Kept      []Port   `json:"kept,omitempty"`
	Freed     []Port   `json:"freed,omitempty"`
	Addresses []string `json:"addresses,omitempty"`
	Note      string   `json:"note,omitempty"`
}

// Port is one port, or block of ports, of a claim.
type Port struct {
	// Name is "" for spare numbers inside a contiguous range.
	Name string `json:"name,omitempty"`
	ports.Block
	// Protocols is empty for every protocol.
	Protocols ports.Protocols `json:"protocols,omitempty"`
}

// portsOf lists a holding's ports by number.
func portsOf(holding allocator.Holding) []Port {
	list := make([]Port, 0, len(holding.Grants)+len(holding.Spare))
	for name, grant := range holding.Grants {
		list = append(list, Port{name, grant.Block, grant.Protocols})
	}
	for _, block := range holding.Spare {
		list = append(list, Port{"", block, holding.UseOf("").Protocols})
	}
	slices.SortFunc(list, func(x, y Port) int { return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(x.Name, y.Name)) })
	return list
}

// PortsOutside returns the parts of a claim's ports that a set lacks.
func PortsOutside(claim *Claim, set ports.Set) []Port {
	var outside []Port
	for _, port := range portsOf(claim.Holding) {
		if !set.Touches(port.Block) {
			outside = append(outside, port)
			continue
		}
		if set.Covers(port.Block) {
			continue
		}
		for block := range ports.SetOf(port.Block).Minus(set).Blocks() {
			outside = append(outside, Port{port.Name, block, port.Protocols})
		}
	}
	return outside
}

// NewEvent describes the change from one claim to another. Either may be nil.
func NewEvent(action Action, before, after *Claim) Event {
	subject := cmp.Or(after, before)
	before, after = cmp.Or(before, &Claim{Owner: subject.Owner}), cmp.Or(after, &Claim{})
	had, has := before.Numbers(), after.Numbers()
	event := Event{
		Action: action, Owner: subject.Owner, Addresses: subject.Addresses, FormerWorkspace: before.Workspace,
		Added: PortsOutside(after, had),
		Freed: PortsOutside(before, has),
		Kept:  PortsOutside(after, has.Minus(had)),
	}
	if before.Name != subject.Name {
		event.FormerName = before.Name
	}
	if after.Definition != nil {
		event.Note = "ports " + after.Definition.Ports
	}
	return event
}

// Concerns reports whether an event's claim has a number, or had it until then.
func (e Event) Concerns(number int) bool {
	return AnyHas(e.Added, number) || AnyHas(e.Kept, number) || AnyHas(e.Freed, number)
}

// AnyHas reports whether any of some ports has a number.
func AnyHas(list []Port, number int) bool {
	return slices.ContainsFunc(list, func(port Port) bool { return port.Has(number) })
}
