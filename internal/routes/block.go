package routes

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// block is a listener that has been checked. Its backend ports are those of its first front port.
type block struct {
	service, name string
	affinity      maybe.String
	// port is unknown, too, if it is invalid.
	port       maybe.Int
	size       int
	protocols  ports.Protocols
	targetPort maybe.Int
	probe      maybe.Of[*Probe]
	targets    maybe.Of[[]Target]
}

func (b *block) path() problem.Path { return problem.Path{"services", b.service, "listeners", b.name} }

func (b *block) numbers() ports.Block { return ports.Block{Start: b.port.Value, Size: b.size} }

func (b *block) parse(problems *problem.List, listener Listener, limits limits) {
	b.size = 1
	if listener.Size != nil {
		b.size = *listener.Size
	}
	b.port = b.checkPort(problems, "Its", listener.Port)
	b.parseProtocols(problems, listener.Protocol, limits.protocols)

	if listener.Backends.Unknown {
		b.targetPort.Unknown, b.probe.Unknown, b.targets.Unknown = true, true, true
		return
	}
	if listener.Backends.Value == nil {
		problems.Errorf(b.path(), "No backends", "It has no backends. To say that there are none, write [].")
	}
	backends := slices.Clone(listener.Backends.Value)
	for i := range backends {
		backend := &backends[i]
		backend.App = cmp.Or(backend.App, "app")
		backend.Port = b.checkPort(problems, "A backend's", backend.Port)
		backend.Probe = parseProbe(problems, b.path().Key("probe"), *backend)
	}
	b.checkTargetPorts(problems, backends, limits.targetPort)
	b.targetPort = sharedPort(backends)
	b.probe = sharedProbe(backends)
	b.targets = parseTargets(problems, b.path(), backends, limits.addressNames)
}

// checkPort returns the first number of one side of the block, or unknown if the block cannot start there.
func (b *block) checkPort(problems *problem.List, whose string, port maybe.Int) maybe.Int {
	if port.Unknown || (ports.Block{Start: port.Value, Size: b.size}).Valid() {
		return port
	}
	problems.Errorf(b.path(), "Invalid port", "%s port is %d, with size %d. Give at least one port, and only numbers from 1 to %d.",
		whose, port.Value, b.size, ports.Max)
	return maybe.Unknown[int]()
}

func (b *block) parseProtocols(problems *problem.List, text string, allowed ports.Protocols) {
	protocols, err := ports.ParseProtocols(text)
	if err != nil {
		problems.Errorf(b.path(), "Invalid protocol", "%s.", err)
		return
	}
	b.protocols = cmp.Or(protocols, ports.TCP)
	if others := b.protocols &^ allowed; others != 0 {
		problems.Errorf(b.path(), "Protocol not carried", "It uses %s, and this load balancer carries only %s. Leave the service out with a selector.", others, allowed)
	}
}

func (b *block) checkTargetPorts(problems *problem.List, backends []Backend, rule targetPortRule) {
	known := slices.DeleteFunc(slices.Clone(backends), func(backend Backend) bool { return backend.Port.Unknown })
	for _, backend := range known {
		switch first := known[0]; {
		case rule == samePort && !b.port.Unknown && backend.Port != b.port:
			problems.Errorf(b.path(), "Port is changed",
				"It forwards %d to %d of app %s, and this load balancer cannot change the port. "+
					"Give the service no pool and no numbers, so that it takes its backends' ports, or pin both sides to one number.",
				b.port.Value, backend.Port.Value, problem.Quote(backend.App))
			return
		case rule != anyPort && backend.Port != first.Port:
			problems.Errorf(b.path(), "Backends differ",
				"App %s answers on %d and app %s on %d, and this load balancer sends a front port to one backend port. "+
					"Give each app a service of its own, or have both answer on one number.",
				problem.Quote(first.App), first.Port.Value, problem.Quote(backend.App), backend.Port.Value)
			return
		}
	}
}

// sharedPort returns the port that all backends have, or 0.
func sharedPort(backends []Backend) maybe.Int {
	var shared maybe.Int
	for _, backend := range backends {
		switch {
		case backend.Port.Unknown:
			shared.Unknown = true
		case shared.Value == 0:
			shared.Value = backend.Port.Value
		case shared.Value != backend.Port.Value:
			return maybe.Known(0)
		}
	}
	return maybe.UnknownIf(shared.Unknown, shared.Value)
}

// route returns one of the block's ports, with no protocol.
func (b *block) route(offset int) Route {
	route := Route{
		Service:         b.service,
		Name:            b.name,
		Port:            b.port.Value + offset,
		SessionAffinity: b.affinity,
		TargetPort:      b.targetPort,
		Probe:           b.probe,
		Targets:         maybe.UnknownIf(b.targets.Unknown, targetsAt(b.targets.Value, offset)),
	}
	if route.TargetPort.Value != 0 {
		route.TargetPort.Value += offset
	}
	// A probe does not move with the block, so it is on the targets' own ports only at the start.
	if probe := b.probe.Value; probe != nil && probe.Port == nil && offset > 0 {
		route.Probe.Value = nil
	}
	return route
}
