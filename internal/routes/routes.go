// Package routes turns services into what load balancers take: one route for
// each front port and protocol.
//
// An unknown value hides only what it decides. An address hides its route's
// targets, and a front port hides every route, since it is part of a key.
package routes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// MaxTargets is the most targets that all routes may have together. Blocks
// multiply them, so a short input could otherwise exhaust Terraform's memory.
const MaxTargets = 1_000_000

// Route is one front port and protocol, and where its traffic goes.
type Route struct {
	Service         string       `json:"service"`
	Name            string       `json:"name"`
	Port            int          `json:"port"`
	Protocol        string       `json:"protocol"`
	SessionAffinity maybe.String `json:"session_affinity"`
	// TargetPort is 0 unless there are backends, and all have one port.
	TargetPort maybe.Int        `json:"target_port,omitzero"`
	Probe      maybe.Of[*Probe] `json:"probe"`
	// Targets is nil if a backend's Addresses is.
	Targets maybe.Of[map[string]Target] `json:"targets"`
}

// Of returns the routes of some services, under keys such as "tcp/10000". The
// path of each problem starts with "services", or with the name of an option.
func Of(services Services, options Options) (maybe.Of[map[string]Route], problem.List) {
	var problems problem.List
	limits := parseOptions(&problems, options)
	if problems.Failed() {
		return maybe.Of[map[string]Route]{}, problems
	}
	blocks, keysUnknown := parseServices(&problems, services, limits)
	checkOverlaps(&problems, blocks)
	checkSize(&problems, blocks)
	if problems.Failed() || keysUnknown {
		return maybe.Unknown[map[string]Route](), problems
	}

	routes := map[string]Route{}
	for _, b := range blocks {
		for offset := range b.size {
			route := b.route(offset)
			for protocol := range b.protocols.Each() {
				route.Protocol = protocol.String()
				routes[key(protocol, route.Port)] = route
			}
		}
	}
	return maybe.Known(routes), nil
}

func key(protocol ports.Protocols, port int) string { return fmt.Sprintf("%s/%d", protocol, port) }

// parseServices returns the listeners whose front ports are known, and whether there are others.
func parseServices(problems *problem.List, services Services, limits limits) (blocks []block, incomplete bool) {
	incomplete = services.Unknown
	for _, serviceName := range slices.Sorted(maps.Keys(services.Value)) {
		service := services.Value[serviceName]
		if service.Unknown {
			incomplete = true
			continue
		}
		at := problem.Path{"services", serviceName}
		if service.Value.Listeners == nil {
			problems.Errorf(at, "No listeners", "It has no listeners. Give a portplan_service, or an object with listeners like one's.")
		}
		affinity := input.Keyword(problems, at.Key("session_affinity"), service.Value.SessionAffinity, "none", "client_ip")
		for _, name := range slices.Sorted(maps.Keys(service.Value.Listeners)) {
			b := block{service: serviceName, name: name, affinity: affinity}
			b.parse(problems, service.Value.Listeners[name], limits)
			if b.port.Unknown {
				incomplete = true
			} else {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks, incomplete
}

// checkOverlaps refuses two blocks that would give one key.
func checkOverlaps(problems *problem.List, blocks []block) {
	inOrder := slices.Clone(blocks)
	slices.SortStableFunc(inOrder, func(x, y block) int { return x.port.Value - y.port.Value })
	// If any two blocks of a protocol overlap, two neighbours in this order do.
	previous := map[ports.Protocols]block{}
	for _, b := range inOrder {
		for protocol := range b.protocols.Each() {
			if other := previous[protocol]; other.numbers().Has(b.port.Value) {
				problems.Errorf(b.path(), "Two services on one port", "It needs %s, and so does port %s of service %s. Take both from one pool.",
					key(protocol, b.port.Value), problem.Quote(other.name), problem.Quote(other.service))
			}
			previous[protocol] = b
		}
	}
}

func checkSize(problems *problem.List, blocks []block) {
	targets := 0
	for _, b := range blocks {
		for range b.protocols.Each() {
			targets += b.size * len(b.targets.Value)
		}
	}
	if targets > MaxTargets {
		problems.Errorf(problem.Path{"services"}, "Too many targets",
			"They have %d targets, one for each address on each port and protocol, and the most is %d. Give fewer services, or read their blocks from listeners.",
			targets, MaxTargets)
	}
}
