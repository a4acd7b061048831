package topology

import (
	"fmt"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// surface is an app's ports as checks and services look them up. Both go
// through it, so that a name and its number behave alike everywhere.
type surface struct {
	network  maybe.Of[Network]
	mappings maybe.Of[map[string]Mapping]

	// singles, blocks and numbersUnknown index the container ports, on first use.
	singles        map[int][]string
	blocks         []string
	numbersUnknown bool
}

// endpoint is a port in an app.
type endpoint struct {
	Mapping
	// name is empty for a number that the app does not declare.
	name string
	// offset is the port's place in its mapping's block.
	offset int
}

func (e endpoint) String() string {
	if e.name == "" {
		return fmt.Sprintf("port %d", e.ContainerPort.Value)
	}
	return fmt.Sprintf("port %q", e.name)
}

func (e endpoint) shifted(first maybe.Int) maybe.Int {
	return maybe.Unless(first.Unknown, first.Value+e.offset)
}

func (e endpoint) inside() maybe.Int { return e.shifted(e.ContainerPort) }

func (e endpoint) protocols() maybe.Of[ports.Protocols] {
	// Text that an app did not write reads as no protocol, which matches nothing.
	set, _ := ports.ParseProtocols(e.Protocol.Value)
	return maybe.Unless(e.Protocol.Unknown, set)
}

// outcome is how a look-up ended.
type outcome int

const (
	found outcome = iota
	undecided
	noSuchName
	otherProtocol
	unmapped
)

func (s *surface) named(name string) endpoint {
	return endpoint{Mapping: s.mappings.Value[name], name: name}
}

// find looks up a port name, or else a container port number, for one protocol.
func (s *surface) find(reference maybe.String, protocol ports.Protocols) (endpoint, outcome) {
	if reference.Unknown || s.mappings.Unknown {
		return endpoint{}, undecided
	}
	candidates, number := s.candidates(reference.Value)
	var best *endpoint
	for i, candidate := range candidates {
		switch protocols := candidate.protocols(); {
		case protocols.Unknown:
			return endpoint{}, undecided
		case protocols.Value&protocol != 0 && (best == nil || maybe.Is(best.HostPort, 0) && !best.Sidecar):
			best = &candidates[i]
		}
	}
	switch {
	case best != nil:
		return *best, found
	case number != 0 && (s.numbersUnknown || s.network.Unknown):
		return endpoint{}, undecided
	case number != 0 && s.network.Value != Bridge:
		return undeclared(number, protocol), found
	case len(candidates) > 0:
		return endpoint{}, otherProtocol
	case number != 0:
		return endpoint{}, unmapped
	}
	return endpoint{}, noSuchName
}

// candidates returns the ports that a reference could mean, and its number if it is one.
func (s *surface) candidates(reference string) ([]endpoint, int) {
	if _, declared := s.mappings.Value[reference]; declared {
		return []endpoint{s.named(reference)}, 0
	}
	number := portNumber(reference)
	if number == 0 {
		return nil, 0
	}
	s.index()
	var candidates []endpoint
	for _, name := range s.singles[number] {
		candidates = append(candidates, s.named(name))
	}
	for _, name := range s.blocks {
		candidate := s.named(name)
		if candidate.offset = number - candidate.ContainerPort.Value; 0 <= candidate.offset && candidate.offset < candidate.Size.Value {
			candidates = append(candidates, candidate)
		}
	}
	return candidates, number
}

// portNumber returns 0 for text that is not a port number.
func portNumber(text string) int {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int(number)
}

func (s *surface) index() {
	if s.singles != nil {
		return
	}
	s.singles = map[int][]string{}
	for _, name := range sortedKeys(s.mappings.Value) {
		mapping := s.mappings.Value[name]
		s.numbersUnknown = s.numbersUnknown || mapping.ContainerPort.Unknown || mapping.Size.Unknown
		if mapping.Size.Value > 1 && !mapping.ContainerPort.Unknown {
			s.blocks = append(s.blocks, name)
		} else {
			s.singles[mapping.ContainerPort.Value] = append(s.singles[mapping.ContainerPort.Value], name)
		}
	}
}

// undeclared is a number that needs no mapping, because nothing stands between
// it and the network.
func undeclared(number int, protocol ports.Protocols) endpoint {
	return endpoint{Mapping: Mapping{ContainerPort: maybe.Known(number), HostPort: maybe.Known(number), Protocol: maybe.Known(protocol.String())}}
}

// explain completes "the app ..." for a failed look-up.
func (s *surface) explain(outcome outcome, reference string, protocols ports.Protocols) string {
	names := sortedKeys(s.mappings.Value)
	switch {
	case outcome == otherProtocol:
		return fmt.Sprintf("does not serve %s on port %s. Add that protocol to the port, or name another.", protocols, problem.Quote(reference))
	case outcome == unmapped:
		return fmt.Sprintf("is on a bridge network, where nothing maps container port %s. Declare it in the app's ports, or name a declared one.", reference)
	case len(names) == 0:
		return fmt.Sprintf("has no ports. Declare %s in its ports.", problem.Quote(reference))
	}
	return fmt.Sprintf("has no port %s, only %s.%s", problem.Quote(reference), problem.JoinQuoted(names), problem.Suggest(reference, names))
}

// barrier is what keeps outsiders from a port.
type barrier int

const (
	open barrier = iota
	loopbackOnly
	noHostPort
)

func (b barrier) cause() string {
	if b == loopbackOnly {
		return "is bound to loopback"
	}
	return "has no host port on a bridge network"
}

func (b barrier) fix() string {
	if b == loopbackOnly {
		return `set bind = "all"`
	}
	return "set host_port = 0"
}

// direct returns the port that reaches an endpoint with no proxy between.
func (s *surface) direct(e endpoint) (maybe.Int, barrier) {
	switch {
	case e.Bind.Value == bindLoopback:
		return maybe.Unknown[int](), loopbackOnly
	case s.network.Unknown:
		return maybe.Unknown[int](), open
	case s.network.Value == Container:
		return e.inside(), open
	case maybe.Is(e.HostPort, 0):
		return maybe.Unknown[int](), noHostPort
	}
	return e.shifted(e.HostPort), open
}

// backendPort returns the port to which a balancer sends an endpoint's traffic.
func (s *surface) backendPort(e endpoint) (maybe.Int, barrier) {
	if e.Sidecar {
		return s.direct(s.named(e.name + proxySuffix))
	}
	return s.direct(e)
}
