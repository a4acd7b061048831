package topology

import (
	"cmp"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// route is the way from a service port to one app.
type route struct {
	member    *member
	endpoint  endpoint
	port      maybe.Int
	protocols ports.Protocols
}

// room is how many consecutive ports the app offers from the target on, or 0
// where any number will do.
func (r route) room() maybe.Int {
	return maybe.Unless(r.endpoint.Size.Unknown, r.endpoint.Size.Value-r.endpoint.offset)
}

// wiring is the work of resolving one service port's target in each app.
type wiring struct {
	*servicePort
	problems *problem.List
	// lacking is the apps that are left out, and why is the reason for the first.
	lacking []*member
	why     func() string
}

// wire resolves the port's target in each member, and takes from the targets
// whatever the user omitted.
func (p *servicePort) wire(problems *problem.List, members []*member, config ServiceConfig) {
	w := wiring{servicePort: p, problems: problems}
	before := len(*problems)
	for _, m := range members {
		if w.follow(m); len(*problems) > before {
			return
		}
	}
	switch {
	case len(w.lacking) == 0:
	case len(p.routes) == 0 && !p.routesUnknown && config.needsBackends():
		problems.Errorf(p.targetAt(), "Target reaches no app",
			"Port %q would have no backends: %s %s Set target to a port that the apps have, or set allow_no_backends = true.", p.name, w.lacking[0], w.why())
		return
	default:
		names := make([]string, len(w.lacking))
		for i, m := range w.lacking {
			names[i] = m.String()
		}
		problems.Warnf(p.targetAt(), "App left out of a service port",
			"Port %q sends no traffic to %s: %s %s", p.name, problem.Join(names), w.lacking[0], w.why())
	}
	w.adoptProtocols()
	w.adoptSize()
}

// follow adds the route to one app, if there is one.
func (w *wiring) follow(m *member) {
	protocols := w.protocols
	if maybe.Is(protocols, 0) {
		protocols = m.protocolsAt(w.target)
	}
	if protocols.Unknown {
		w.routesUnknown = true
		return
	}
	var first route
	for protocol := range protocols.Value.Each() {
		point, outcome := m.find(w.target, protocol)
		port, blocked := m.backendPort(point)
		switch {
		case outcome == undecided, m.doubtful && (outcome != found || blocked != open):
			w.routesUnknown = w.routesUnknown || outcome == undecided
			return
		case outcome == unmapped:
			w.problems.Errorf(w.targetAt(), "Target is not mapped", "Port %q cannot reach %s: it %s", w.name, m, m.explain(outcome, w.target.Value, protocol))
			return
		case outcome != found:
			w.leaveOut(m, func() string { return m.explain(outcome, w.target.Value, protocol) })
			return
		case blocked != open && w.derived:
			w.leaveOut(m, func() string { return "cannot be reached there, because that port " + blocked.cause() + "." })
			return
		case blocked != open:
			w.problems.Errorf(w.targetAt(), "Service cannot reach its target",
				"Port %q sends traffic to %s of %s, which %s. On that port, set sidecar = true; or %s.", w.name, point, m, blocked.cause(), blocked.fix())
			return
		case first.member == nil:
			first = route{member: m, endpoint: point, port: port, protocols: protocols.Value}
		case port.Unknown:
			first.port = port
		case !first.port.Unknown && port != first.port:
			w.problems.Errorf(w.targetAt(), "Target has two backend ports",
				"Port %q carries %s, which %s serves on different ports (%s and %s). Give the service a port for each protocol, or the app one port for both.",
				w.name, protocols.Value, m, first.endpoint, point)
			return
		}
	}
	w.routes = append(w.routes, first)
	w.routesUnknown = w.routesUnknown || m.doubtful
}

func (w *wiring) leaveOut(m *member, why func() string) {
	if w.lacking = append(w.lacking, m); w.why == nil {
		w.why = why
	}
}

// protocolsAt returns what the app serves at a target, or TCP if it declares nothing there.
func (m *member) protocolsAt(target maybe.String) maybe.Of[ports.Protocols] {
	candidates, number := m.candidates(target.Value)
	var all ports.Protocols
	unknown := target.Unknown || m.mappings.Unknown || number != 0 && m.numbersUnknown && len(candidates) == 0
	for _, candidate := range candidates {
		all |= candidate.protocols().Value
		unknown = unknown || candidate.Protocol.Unknown
	}
	return maybe.Unless(unknown, cmp.Or(all, ports.TCP))
}

// agreed returns what the routes have in common, judging by those that are
// sure to exist. Where two differ, it reports them and returns unknown.
func agreed[T comparable](w *wiring, key string, of func(route) maybe.Of[T], fallback T) maybe.Of[T] {
	var witness *route
	unknown := w.routesUnknown
	for i, r := range w.routes {
		switch value := of(r); {
		case value.Unknown || r.member.doubtful:
			unknown = true
		case witness == nil:
			witness = &w.routes[i]
		case value != of(*witness):
			w.problems.Errorf(w.at, "Backends disagree",
				"Port %q takes its %s from its target, but %s has %v and %s has %v. Set %s on the port, or make the apps agree.",
				w.name, key, witness.member, of(*witness).Value, r.member, value.Value, key)
			return maybe.Unknown[T]()
		}
	}
	if witness != nil {
		return of(*witness)
	}
	return maybe.Unless(unknown, fallback)
}

func (w *wiring) adoptProtocols() {
	if maybe.Is(w.protocols, 0) {
		w.protocols = agreed(w, "protocol", func(r route) maybe.Of[ports.Protocols] { return maybe.Known(r.protocols) }, ports.TCP)
	}
}

func (w *wiring) adoptSize() {
	if maybe.Is(w.size, 0) {
		w.size = agreed(w, "size", func(r route) maybe.Int { return maybe.Unless(r.room().Unknown, max(r.room().Value, 1)) }, 1)
		// Nearly every port is single, so an unknown app need not hide its number.
		if w.likelySize = 1; len(w.routes) > 0 {
			w.likelySize = w.routes[0].room().Value
		}
		return
	}
	for _, r := range w.routes {
		room := cmp.Or(r.room().Value, ports.Max+1-r.port.Value)
		if !r.member.doubtful && !r.room().Unknown && w.size.Value > room {
			w.problems.Errorf(w.at.Key("size"), "Block is larger than its target",
				"Port %q has size %d, but %s of %s offers %s. Make the sizes agree.", w.name, w.size.Value, r.endpoint, r.member, problem.Count(room, "port"))
			return
		}
	}
}

// targetPort returns the backends' port where they all agree, and else 0.
func (p *servicePort) targetPort() maybe.Int {
	shared, unknown := 0, p.routesUnknown
	for _, r := range p.routes {
		if r.port.Unknown || r.member.doubtful {
			unknown = true
		} else if shared = cmp.Or(shared, r.port.Value); shared != r.port.Value {
			return maybe.Known(0)
		}
	}
	return maybe.Unless(unknown, shared)
}
