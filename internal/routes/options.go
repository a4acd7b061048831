package routes

import (
	"maps"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// targetPortRule says which backend ports one front port may have.
type targetPortRule string

const (
	anyPort  targetPortRule = "any"
	onePort  targetPortRule = "shared"
	samePort targetPortRule = "same"
)

// limits is Options, checked.
type limits struct {
	protocols    ports.Protocols
	targetPort   targetPortRule
	addressNames map[string][]string
}

func parseOptions(problems *problem.List, options Options) limits {
	for _, app := range slices.Sorted(maps.Keys(options.AddressNames)) {
		names := options.AddressNames[app]
		if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) < len(names) || slices.Contains(names, "") {
			problems.Errorf(problem.Path{"address_names", app}, "Invalid names", "Give names that are all different, and not empty.")
		}
	}
	return limits{
		protocols:    parseAllowedProtocols(problems, options.Protocols),
		targetPort:   input.Keyword(problems, problem.Path{"target_port"}, maybe.Known(options.TargetPort), anyPort, onePort, samePort).Value,
		addressNames: options.AddressNames,
	}
}

func parseAllowedProtocols(problems *problem.List, names []string) ports.Protocols {
	if names == nil {
		return ports.AllProtocols
	}
	protocols, err := ports.ParseProtocols(strings.Join(names, ","))
	if err != nil {
		problems.Errorf(problem.Path{"protocols"}, "Invalid protocol", "%s.", err)
	} else if protocols == 0 {
		problems.Errorf(problem.Path{"protocols"}, "No protocols", "It is empty. List at least one, or leave it out to allow all.")
	}
	return protocols
}
