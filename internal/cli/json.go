package cli

import (
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// This file has the parts of --json that several commands share. Scripts rely on
// the keys. What is unknown is null, and a list never is.

type portJSON struct {
	Port     int     `json:"port"`
	Size     int     `json:"size"`
	PortName *string `json:"port_name"`
	Protocol *string `json:"protocol"`
}

func newPortJSON(port ledger.Port) portJSON {
	return portJSON{port.Start, port.Size, orNull(port.Name), orNull(port.Protocols.String())}
}

// allocationJSON has the keys of an allocation in the portplan_pool data source.
type allocationJSON struct {
	portJSON
	ledger.Owner
	Addresses []string   `json:"addresses"`
	Workspace *string    `json:"workspace"`
	Since     *time.Time `json:"since"`
}

func newAllocationJSON(a ledger.Allocation) allocationJSON {
	return allocationJSON{newPortJSON(a.Port), a.Claim.Owner, orEmpty(a.Claim.Addresses), orNull(a.Claim.Workspace), orNull(a.Since)}
}

// extrasJSON is what who and report say of an owner beyond the data source's keys.
type extrasJSON struct {
	AlsoIn []string          `json:"also_in"`
	Labels map[string]string `json:"labels"`
}

func newExtrasJSON(claim *ledger.Claim) extrasJSON {
	extras := extrasJSON{orEmpty(claim.AlsoIn), claim.Labels}
	if extras.Labels == nil {
		extras.Labels = map[string]string{}
	}
	return extras
}

type claimedPortJSON struct {
	allocationJSON
	extrasJSON
}

func newClaimedPortJSON(a ledger.Allocation) claimedPortJSON {
	return claimedPortJSON{newAllocationJSON(a), newExtrasJSON(a.Claim)}
}

type holdJSON struct {
	portJSON
	ledger.Owner
	Addresses []string  `json:"addresses"`
	Workspace *string   `json:"workspace"`
	Since     time.Time `json:"since"`
	Until     time.Time `json:"until"`
}

func newHoldJSON(h ledger.Hold) holdJSON {
	return holdJSON{newPortJSON(h.Port), h.Owner, orEmpty(h.Addresses), orNull(h.Workspace), h.At, h.Until}
}

type eventJSON struct {
	At        time.Time     `json:"at"`
	Workspace string        `json:"workspace"`
	Action    ledger.Action `json:"action"`
	ledger.Owner
	FormerName      *string    `json:"former_name"`
	FormerWorkspace *string    `json:"former_workspace"`
	Added           []portJSON `json:"added"`
	Kept            []portJSON `json:"kept"`
	Freed           []portJSON `json:"freed"`
	Addresses       []string   `json:"addresses"`
	Note            *string    `json:"note"`
}

func newEventJSON(e ledger.Event) eventJSON {
	return eventJSON{
		At: e.At, Workspace: e.Workspace, Action: e.Action, Owner: e.Owner,
		FormerName: orNull(e.FormerName), FormerWorkspace: orNull(e.FormerWorkspace),
		Added: each(e.Added, newPortJSON), Kept: each(e.Kept, newPortJSON), Freed: each(e.Freed, newPortJSON),
		Addresses: orEmpty(e.Addresses), Note: orNull(e.Note),
	}
}

// poolHeaderJSON starts whatever is said of a pool, so that none hides that it is closed.
type poolHeaderJSON struct {
	Pool    string       `json:"pool"`
	Closed  bool         `json:"closed"`
	Closure *closureJSON `json:"closure"`
}

type closureJSON struct {
	By      *string    `json:"by"`
	At      *time.Time `json:"at"`
	Why     string     `json:"why"`
	Awaited []string   `json:"awaited"`
}

func newPoolHeaderJSON(s *ledger.Snapshot) poolHeaderJSON {
	header := poolHeaderJSON{Pool: s.Name, Closed: s.Closure != nil}
	if header.Closed {
		header.Closure = &closureJSON{orNull(s.Closure.By), orNull(s.Closure.At), s.Closure.Why, orEmpty(s.Awaited)}
	}
	return header
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// each converts every item. The result is never nil.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
