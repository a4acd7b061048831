package cli

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// pageFormer is what who says of the last owner of some numbers.
type pageFormer struct {
	Port int `json:"port"`
	Last int `json:"last,omitzero"`
	// Text is "" if nobody has freed them on an address, although somebody has elsewhere.
	Text string `json:"text"`
}

// addFormerOwners asks ledger.LastFreeing about every number and address. Each call gets
// only the events that can matter to it, so the time grows with the history and no faster.
func (pool *pagePool) addFormerOwners(s *ledger.Snapshot, history []ledger.Event) {
	rule := s.Pool.UniquePer()
	for _, stretch := range splitByNumber(history) {
		ask := func(indexes []int, address string) string {
			events := each(indexes, func(i int) ledger.Event { return history[i] })
			if last := ledger.LastFreeing(events, rule, stretch.Start, address); last != nil {
				return freeingText(last)
			}
			return ""
		}
		pool.Whole.addFormer(stretch.Block, ask(stretch.events, ""), "")
		if !rule.Address {
			continue
		}
		byAddress := eventsByAddress(history, stretch.events)
		everywhere := byAddress[unlisted]
		elsewhere := ask(everywhere, unlisted)
		pool.Elsewhere.addFormer(stretch.Block, elsewhere, "")
		delete(byAddress, unlisted)
		for address, own := range byAddress {
			if pool.On[address] == nil {
				pool.On[address] = &pageView{}
			}
			pool.On[address].addFormer(stretch.Block, ask(mergeIndexes(own, everywhere), address), elsewhere)
		}
	}
}

// addFormer records a text, unless it is the one that the page would fall back on.
func (view *pageView) addFormer(block ports.Block, text, fallback string) {
	if text != fallback {
		view.Former = append(view.Former, pageFormer{block.Start, lastOf(block), text})
	}
}

// stretch is a block of numbers that the same events concern.
type stretch struct {
	ports.Block
	// events has indexes into the history, in order.
	events []int
}

// splitByNumber cuts the port numbers wherever a block in the history starts or ends.
func splitByNumber(history []ledger.Event) []stretch {
	portsOf := func(e ledger.Event) []ledger.Port { return slices.Concat(e.Added, e.Kept, e.Freed) }
	var cuts []int
	for _, event := range history {
		for _, port := range portsOf(event) {
			cuts = append(cuts, port.Start, port.Last()+1)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	var stretches []stretch
	for i := 1; i < len(cuts); i++ {
		stretches = append(stretches, stretch{Block: ports.Between(cuts[i-1], cuts[i]-1)})
	}
	for index, event := range history {
		for _, port := range portsOf(event) {
			for i, _ := slices.BinarySearch(cuts, port.Start); cuts[i] <= port.Last(); i++ {
				stretches[i].events = append(stretches[i].events, index)
			}
		}
	}
	for i := range stretches {
		stretches[i].events = slices.Compact(stretches[i].events) // An owner may have a number twice, with two protocols.
	}
	return stretches
}

// eventsByAddress gives each address all the events of the owners that were ever on
// it, through their renames. Those that ever took every address are under unlisted.
func eventsByAddress(history []ledger.Event, indexes []int) map[string][]int {
	type life struct {
		events    []int
		addresses map[string]bool
	}
	var lives []*life
	byName := map[ledger.Owner]*life{}
	for _, i := range indexes {
		event := history[i]
		owner := byName[ledger.Owner{Kind: event.Kind, Name: cmp.Or(event.FormerName, event.Name)}]
		if owner == nil {
			owner = &life{addresses: map[string]bool{}}
			lives = append(lives, owner)
		}
		byName[event.Owner] = owner
		owner.events = append(owner.events, i)
		if len(event.Addresses) == 0 {
			owner.addresses[unlisted] = true
		}
		for _, address := range event.Addresses {
			owner.addresses[address] = true
		}
	}
	byAddress := map[string][]int{}
	for _, owner := range lives {
		for address := range owner.addresses {
			byAddress[address] = append(byAddress[address], owner.events...)
		}
	}
	for _, events := range byAddress {
		slices.Sort(events)
	}
	return byAddress
}

// mergeIndexes returns the indexes of two lists, in order and each once.
func mergeIndexes(x, y []int) []int {
	both := slices.Concat(x, y)
	slices.Sort(both)
	return slices.Compact(both)
}
