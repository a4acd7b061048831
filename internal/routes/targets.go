package routes

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// Target is one address and port that a route sends traffic to.
type Target struct {
	App string `json:"app"`
	// Name is the address, or "app:name" where Options.AddressNames gives one.
	Name    string       `json:"name"`
	Address maybe.String `json:"address"`
	Port    int          `json:"port"`
}

// key says nothing of other targets, so that a change to one leaves the rest alone.
func (t Target) key() string { return net.JoinHostPort(t.Name, strconv.Itoa(t.Port)) }

// parseTargets returns each of the backends' targets once. It returns nil if a
// backend's addresses were left out, so that nobody takes that for "none".
func parseTargets(problems *problem.List, at problem.Path, backends []Backend, addressNames map[string][]string) maybe.Of[[]Target] {
	targets, listed := []Target{}, map[string]Target{}
	unknown, leftOut := false, false
	for _, backend := range backends {
		if !backend.Addresses.Unknown && backend.Addresses.Value == nil {
			leftOut = true
			continue
		}
		own := targetsOf(problems, at, backend, addressNames)
		unknown = unknown || own.Unknown
		for _, target := range own.Value {
			earlier, repeated := listed[target.key()]
			if !repeated {
				listed[target.key()] = target
				targets = append(targets, target)
			} else if target.Address.Unknown || target.Address != earlier.Address {
				problems.Errorf(at, "Apps share a name", "Two of its apps are named %s, so address_names cannot tell them apart. Rename one.", problem.Quote(target.App))
				break
			}
		}
	}
	if leftOut {
		return maybe.Known[[]Target](nil)
	}
	return maybe.UnknownIf(unknown, targets)
}

// targetsOf returns one backend's targets, or unknown if a key is.
func targetsOf(problems *problem.List, at problem.Path, backend Backend, addressNames map[string][]string) maybe.Of[[]Target] {
	names, named := addressNames[backend.App]
	addresses := backend.Addresses.Value
	if backend.Addresses.Unknown {
		// The names say how many there will be.
		addresses = slices.Repeat([]maybe.String{maybe.Unknown[string]()}, len(names))
	}
	if named && len(names) != len(addresses) {
		problems.Errorf(problem.Path{"address_names", backend.App}, "Wrong number of names",
			"It has %s, and the app's addresses number %d. Give one name for each, in the same order.", problem.Count(len(names), "name"), len(addresses))
		return maybe.Unknown[[]Target]()
	}

	targets := make([]Target, len(addresses))
	unknown := backend.Port.Unknown || backend.Addresses.Unknown && !named
	for i, address := range addresses {
		if !address.Unknown {
			address.Value = parseAddress(problems, at, address.Value)
		}
		targets[i] = Target{App: backend.App, Name: address.Value, Address: address, Port: backend.Port.Value}
		if named {
			targets[i].Name = backend.App + ":" + names[i]
		} else if address.Unknown {
			unknown = true
		}
	}
	return maybe.UnknownIf(unknown, targets)
}

// parseAddress gives an address one spelling, and so one key.
func parseAddress(problems *problem.List, at problem.Path, text string) string {
	text = strings.Trim(text, "[] ")
	topology.CheckAddress(problems, at, text)
	// A wildcard has no canonical form.
	return cmp.Or(topology.CanonicalAddress(text), strings.TrimSpace(text))
}

// targetsAt returns the targets of one port of a block, by key.
func targetsAt(first []Target, offset int) map[string]Target {
	if first == nil {
		return nil
	}
	targets := make(map[string]Target, len(first))
	for _, target := range first {
		target.Port += offset
		targets[target.key()] = target
	}
	return targets
}
