package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// servicePortKeys are the keys of an entry in a service's ports.
var servicePortKeys = append([]string{"target", "port", "size", "max_size", "protocol"}, shapeKeys...)

// The kinds of session affinity.
const (
	AffinityNone     = "none"
	AffinityClientIP = "client_ip"
)

// ServiceConfig is a service's arguments.
type ServiceConfig struct {
	OwnerConfig
	Ports           Entries                          `json:"ports"`
	Apps            maybe.Of[[]maybe.Of[AppSummary]] `json:"apps"`
	Selector        Labels                           `json:"selector"`
	AllowNoBackends maybe.Bool                       `json:"allow_no_backends"`
	Contiguous      maybe.Bool                       `json:"contiguous"`
	SessionAffinity maybe.String                     `json:"session_affinity"`
}

func (c ServiceConfig) needsBackends() bool { return maybe.Is(c.AllowNoBackends, false) }

// Service is a checked ServiceConfig, wired to its apps.
type Service struct {
	config ServiceConfig
	ports  []*servicePort
	// namesUnknown says that the service may turn out to have other ports.
	namesUnknown bool
}

// servicePort is a port of a service. Until it is wired, a zero size or
// protocol means omitted. A zero maxSize always does.
type servicePort struct {
	name string
	at   problem.Path
	// derived says that an app offered the port, and the user did not write it.
	derived bool
	// needsBackends says that the plan fails if the port has apps and reaches none.
	needsBackends bool

	number  maybe.Int
	size    maybe.Int
	maxSize maybe.Int
	// sizeAdopted says that size is the target's.
	sizeAdopted bool
	protocols   maybe.Of[ports.Protocols]
	target      maybe.String
	shape       allocator.Shape
	routes      []route
	// routesUnknown says that the port may turn out to reach apps that routes lacks.
	routesUnknown bool
}

func (p *servicePort) targetAt() problem.Path { return p.at.Key("target") }

// targetNumber is 0 for a target that can only be a name.
func (p *servicePort) targetNumber() maybe.Int {
	return maybe.UnknownIf(p.target.Unknown, portNumber(p.target.Value))
}

// ParseService checks a service's arguments and wires its ports to its apps.
func ParseService(config ServiceConfig) (*Service, problem.List) {
	var problems problem.List
	config.check(&problems)
	input.Keyword(&problems, problem.Path{"session_affinity"}, config.SessionAffinity, AffinityNone, AffinityClientIP)
	members := selectMembers(&problems, config)

	entries := config.Ports
	derived := entries.Value == nil && !entries.Unknown
	if derived && !problems.Failed() {
		entries = derivePorts(members, config.needsBackends())
		if len(members) > 0 && len(entries.Value) == 0 && !entries.Unknown && config.needsBackends() {
			problems.Errorf(problem.Path{"apps"}, "Apps offer no port",
				"The service takes a port for each app port that a balancer can reach, and %s has none. "+
					`Give it a port that is not private or bound to loopback, or one with a sidecar; or set allow_no_backends = true.`, members[0])
		}
	}
	service := &Service{config: config, namesUnknown: entries.Unknown}
	for entry := range eachEntry(&problems, "ports", entries, servicePortKeys) {
		service.ports = append(service.ports, parseServicePort(entry))
		service.namesUnknown = service.namesUnknown || entry.values.Unknown
	}
	for _, port := range service.ports {
		leader := port.shape.Follows.Value
		if _, exists := entries.Value[leader]; leader != "" && !exists {
			refuseMissingLeader(&problems, port.at, leader, entries.Value)
		}
	}
	if problems.Failed() {
		return nil, problems
	}
	apps := newMemberIndex(members)
	for _, port := range service.ports {
		port.derived, port.needsBackends = derived, config.needsBackends()
		wired := port.wire(&problems, apps)
		if !wired {
			continue
		}
		port.adoptTargets(&problems)
		checkMaxSize(&problems, port.at, port.size, port.maxSize)
		if config.poolless() {
			port.takeBackendsNumber(&problems)
		}
	}
	return service, problems
}

func parseServicePort(entry fields) *servicePort {
	port := &servicePort{
		name: entry.name, at: entry.at, number: entry.port("port"), maxSize: entry.maxSize(),
		protocols: entry.protocols(), target: entry.text("target"), shape: parseShape(entry),
	}
	if entry.has("size") {
		port.size = entry.size()
	}
	if maybe.Is(port.target, "") {
		port.target.Value = entry.name
	} else if !port.target.Unknown {
		input.Name(entry.problems, port.targetAt(), port.target)
	}
	return port
}

// takeBackendsNumber gives an omitted number the backends' port, as befits a
// service on an address of its own.
func (p *servicePort) takeBackendsNumber(problems *problem.List) {
	if !maybe.Is(p.number, 0) || !maybe.Is(p.shape.Follows, "") {
		return
	}
	p.number = p.targetPort()
	if len(p.routes) == 0 && !p.routesUnknown {
		p.number = p.targetNumber()
	}
	if maybe.Is(p.number, 0) {
		cause := "they use different ports"
		if len(p.routes) == 0 {
			cause = "it has none"
		}
		problems.Errorf(p.at, "Port needs a number",
			"Without a pool, port %q takes the number of its backends, but %s. Set port, or give the service a pool.", p.name, cause)
	}
}

// Request returns the front ports that the service needs.
func (s *Service) Request() allocator.Request {
	request := s.config.request("service")
	request.Contiguous = s.config.Contiguous.Value
	request.Undecided = request.Undecided || s.config.Contiguous.Unknown
	request.WantsUnknown, request.PinKey = s.namesUnknown, "port"
	request.Wants = make([]allocator.Want, len(s.ports))
	for i, port := range s.ports {
		request.Wants[i] = allocator.Want{
			Name: port.name, At: port.at, Number: port.number, Size: ownedSize(port.size, port.maxSize),
			LikelySize: port.likelySize(request.Contiguous), Protocols: port.protocols.Value,
			Shape: port.shape, Keys: serviceKeys(s.config.Ports, port.name),
		}
		if port.derived {
			request.Wants[i].Keys = derivedKeys(port.targetPort())
		}
	}
	return request
}
