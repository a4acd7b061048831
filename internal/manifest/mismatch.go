package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// AllocationError tells that the apps or the services given do not fit a manifest.
type AllocationError struct {
	// Kind is "apps" or "services".
	Kind, Cause string
}

func (e *AllocationError) Error() string { return "the " + e.Kind + " " + e.Cause }

// checkNames refuses an allocation whose names would silently match nothing.
func (d *Draft) checkNames(allocation Allocation) error {
	return cmp.Or(
		d.appOwners.checkOwnerNames(allocation.HostPorts), d.appOwners.checkPortNames(allocation.HostPorts),
		d.serviceOwners.checkOwnerNames(allocation.ServicePorts), d.serviceOwners.checkPortNames(allocation.ServicePorts))
}

// waits reports whether a port has no number yet, and is to get one from a pool.
func (p place) waits() bool { return p.pooled && p.fixed == 0 }

// checkOwnerNames refuses numbers of which none is for these owners, while a port
// waits for one. Some may well belong to other manifests.
func (o *owners) checkOwnerNames(numbers Numbers) error {
	for name := range o.at {
		if numbers[name] != nil {
			return nil
		}
	}
	waiting := slices.IndexFunc(o.places, place.waits)
	if waiting < 0 || len(numbers) == 0 {
		return nil
	}
	return &AllocationError{o.kind, fmt.Sprintf(
		"have keys such as %q, and none is a name in the manifest, such as %q; key them as the from_ function does, or pass {} to write none",
		firstKey(numbers), o.places[waiting].owner)}
}

// checkPortNames does the same for the ports of each owner.
func (o *owners) checkPortNames(numbers Numbers) error {
	matched := map[string]bool{}
	for _, p := range o.places {
		if _, given := numbers[p.owner][p.key]; given {
			matched[p.owner] = true
		}
	}
	for _, p := range o.places {
		if given := numbers[p.owner]; p.waits() && p.write != nil && len(given) > 0 && !matched[p.owner] {
			return &AllocationError{o.kind, fmt.Sprintf(
				"give %q ports such as %q, but the manifest has none of them, and has %q; name the ports as the from_ function does, or leave %[1]q out",
				p.owner, firstKey(given), p.key)}
		}
	}
	return nil
}

func firstKey[V any](m map[string]V) string { return slices.Min(slices.Collect(maps.Keys(m))) }
