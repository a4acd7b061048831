package view

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
)

// LastFreeing returns the latest event by which an owner gave a number up, or nil.
// On one address, so does an owner that leaves it. A replacement gives up nothing
// that it keeps.
func LastFreeing(events []record.Event, rule allocator.UniquePer, number int, address string) *record.Event {
	isThere := func(addresses []string) bool {
		_, there := rule.Clash(allocator.Use{Addresses: addresses}, allocator.Use{Addresses: []string{address}})
		return address == "" || there
	}
	var freeings []record.Event
	// latest has each owner's last event that concerns the number.
	latest := map[record.Owner]record.Event{}
	for _, event := range events {
		if !event.Concerns(number) {
			continue
		}
		earlier, known := latest[record.Owner{Kind: event.Kind, Name: cmp.Or(event.FormerName, event.Name)}]
		if !known {
			earlier = event // History does not reach back that far.
		}
		latest[event.Owner] = event
		if record.AnyHas(event.Added, number) || !isThere(earlier.Addresses) {
			continue
		}
		if event.Action == record.Replaced && earlier.Action == record.Freed {
			freeings = slices.DeleteFunc(freeings, func(e record.Event) bool { return e.Owner == earlier.Owner && e.At.Equal(earlier.At) })
		}
		if record.AnyHas(event.Freed, number) || !isThere(event.Addresses) {
			event.Owner = earlier.Owner
			freeings = append(freeings, event)
		}
	}
	if len(freeings) == 0 {
		return nil
	}
	return &freeings[len(freeings)-1]
}
