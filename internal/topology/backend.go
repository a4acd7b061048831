package topology

import (
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// forwarded is the container ports of each app that a service sends traffic to.
type forwarded struct {
	ports map[appPortNumber]bool
	// unknown says that there may be more.
	unknown bool
}

type appPortNumber struct {
	member *member
	number int
}

func (s *Service) forwardedPorts() forwarded {
	all := forwarded{ports: map[appPortNumber]bool{}, unknown: s.namesUnknown}
	for _, port := range s.ports {
		all.unknown = all.unknown || port.routesUnknown
		for _, r := range port.routes {
			inside := r.endpoint.inside()
			all.ports[appPortNumber{r.member, inside.Value}] = true
			all.unknown = all.unknown || inside.Unknown
		}
	}
	return all
}

func (p *servicePort) backends(forwarded forwarded) maybe.Of[[]Backend] {
	backends, unknown := make([]Backend, len(p.routes)), p.routesUnknown
	for i, r := range p.routes {
		unknown = unknown || r.member.Name.Unknown
		backends[i] = Backend{App: r.member.Name.Value, Port: r.port, Addresses: trimmed(r.member.Addresses), Probe: r.probe(forwarded)}
	}
	return maybe.Unless(unknown, backends)
}

// trimmed is never null, so that modules can always iterate over it.
func trimmed(addresses Addresses) Addresses {
	clean := make([]maybe.String, len(addresses.Value))
	for i, address := range addresses.Value {
		clean[i] = maybe.Unless(address.Unknown, strings.TrimSpace(address.Value))
	}
	return maybe.Unless(addresses.Unknown, clean)
}

// probe returns the app's first check on the route's port. Failing that, it
// returns the first on a port that carries none of the service's traffic: such
// a port is there to speak for the whole app.
func (r route) probe(forwarded forwarded) maybe.Of[*Probe] {
	probes, inside := r.member.Probes, r.endpoint.inside()
	var dedicated *Probe
	for _, name := range sortedKeys(probes.Value) {
		probe := probes.Value[name]
		switch {
		case probe.LocalPort.Unknown, inside.Unknown:
			return maybe.Unknown[*Probe]()
		case probe.LocalPort == inside:
			return maybe.Known(&probe)
		case dedicated == nil && !forwarded.ports[appPortNumber{r.member, probe.LocalPort.Value}]:
			dedicated = &probe
		}
	}
	return maybe.Unless(probes.Unknown || dedicated != nil && forwarded.unknown, dedicated)
}
