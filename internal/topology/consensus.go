package topology

import (
	"cmp"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// poll is what a service port's routes say about one value.
type poll[T comparable] struct {
	// certain is the first route that is sure to exist and knows the value, and
	// differing the first such route that has another value.
	certain, differing *route
	// unanimous is the value if it is the same however the unknowns turn out.
	unanimous maybe.Of[T]
}

// pollRoutes asks each route for a value. A port with no routes has the fallback.
func pollRoutes[T comparable](p *servicePort, of func(route) maybe.Of[T], fallback T) poll[T] {
	var result poll[T]
	first, split, mayHaveNone := maybe.Known(fallback), p.routesUnknown, !p.needsBackends
	for i, r := range p.routes {
		value := of(r)
		if i == 0 {
			first = value
		}
		split = split || value.Unknown || value != first
		mayHaveNone = mayHaveNone && r.member.doubtful
		switch {
		case value.Unknown || r.member.doubtful:
		case result.certain == nil:
			result.certain = &p.routes[i]
		case result.differing == nil && value != of(*result.certain):
			result.differing = &p.routes[i]
		}
	}
	result.unanimous = maybe.UnknownIf(split || mayHaveNone && first.Value != fallback, first.Value)
	return result
}

// targetPort returns the backends' port where they all agree, and else 0.
func (p *servicePort) targetPort() maybe.Int {
	result := pollRoutes(p, func(r route) maybe.Int { return r.port }, 0)
	if result.differing != nil {
		return maybe.Known(0)
	}
	return result.unanimous
}

// adopt returns the value of an omitted key. The routes have to agree on it, so
// one that is sure speaks for all.
func adopt[T comparable](problems *problem.List, p *servicePort, key string, of func(route) maybe.Of[T], fallback T) maybe.Of[T] {
	result := pollRoutes(p, of, fallback)
	if result.differing != nil {
		problems.Errorf(p.at, "Backends disagree",
			"Port %q takes its %s from its target, but %s has %v and %s has %v. Set %s on the port, or make the apps agree.",
			p.name, key, result.certain.member, of(*result.certain).Value, result.differing.member, of(*result.differing).Value, key)
	}
	if result.certain != nil {
		return of(*result.certain)
	}
	return result.unanimous
}

// adoptTargets takes from the routes whatever the user omitted.
func (p *servicePort) adoptTargets(problems *problem.List) {
	if maybe.Is(p.protocols, 0) {
		p.protocols = adopt(problems, p, "protocol", func(r route) maybe.Of[ports.Protocols] { return maybe.Known(r.protocols) }, ports.TCP)
	}
	p.sizeAdopted = maybe.Is(p.size, 0)
	if p.sizeAdopted {
		p.size = adopt(problems, p, "size", route.size, 1)
		return
	}
	for _, r := range p.routes {
		if room := r.endpoint.room(); !r.member.doubtful && !room.Unknown && p.size.Value > room.Value {
			problems.Errorf(p.at.Key("size"), "Block is larger than its target",
				"Port %q has size %d, but %s of %s offers %s. Make the sizes agree.", p.name, p.size.Value, r.endpoint, r.member, problem.Count(room.Value, "port"))
			return
		}
	}
}

// size is what a service port that gives none takes from the route.
func (r route) size() maybe.Int {
	if r.endpoint.undeclared() {
		return maybe.Known(1)
	}
	return r.endpoint.room()
}

// likelySize is the room to find for a new port whose adopted size is unknown,
// or 0 if the port has to wait. Nearly every port is single, so an unknown app
// need not hide its number.
func (p *servicePort) likelySize(contiguous bool) int {
	if !p.sizeAdopted || !maybe.Is(p.number, 0) || !maybe.Is(p.maxSize, 0) {
		return 0
	}
	largest := 0
	for _, r := range p.routes {
		if r.size().Unknown {
			return 0
		}
		largest = max(largest, r.size().Value)
	}
	if contiguous && largest > 1 { // A smaller block would shift the ports after it.
		return 0
	}
	return cmp.Or(largest, 1)
}
