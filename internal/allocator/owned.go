package allocator

import (
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// owned is what the owner already has in this pool.
type owned struct {
	numbers ports.Set
	// uses is the numbers that need no new check against the neighbours. It is empty
	// if the owner gains an address in a pool that is unique per address.
	uses  byProtocol
	roles map[string]*ports.Set
}

// ownedBy indexes a holding for an owner that is to have these addresses.
func ownedBy(holding Holding, rule UniquePer, addresses []string) owned {
	o := owned{numbers: holding.Numbers(), roles: map[string]*ports.Set{}}
	for _, grant := range holding.Grants {
		if o.roles[grant.Role] == nil {
			o.roles[grant.Role] = &ports.Set{}
		}
		o.roles[grant.Role].Add(grant.Block)
	}
	switch {
	case rule.Address && gainsAddress(holding.Addresses, addresses):
	case rule.Protocol:
		for block, use := range holding.Uses() {
			o.uses.add(use.Protocols, block)
		}
	default:
		for protocol := range ports.AllProtocols.Each() {
			o.uses[protocol] = o.numbers
		}
	}
	return o
}

func gainsAddress(before, after []string) bool {
	isNew := func(address string) bool { return !hasAddress(before, address) }
	return len(before) > 0 && (len(after) == 0 || slices.ContainsFunc(after, isNew))
}

// roleOf returns the role that an owned number had when it was given, or "".
func (o *owned) roleOf(number int) string {
	if !o.numbers.Has(number) {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(o.roles)) {
		if o.roles[name].Has(number) {
			return name
		}
	}
	return ""
}
