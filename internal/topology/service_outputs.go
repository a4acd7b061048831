package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// ServiceOutputs is a service's computed attributes.
type ServiceOutputs struct {
	ID           maybe.String                  `json:"id"`
	ServicePorts Numbers                       `json:"service_ports"`
	Listeners    maybe.Of[map[string]Listener] `json:"listeners"`
	PortRange    maybe.String                  `json:"port_range,omitzero"`
	SRVRecords   maybe.Of[[]SRVRecord]         `json:"srv_records"`
}

// Listener is a front port and everything behind it.
type Listener struct {
	Port       maybe.Int           `json:"port"`
	Size       maybe.Int           `json:"size"`
	Protocol   maybe.String        `json:"protocol"`
	TargetPort maybe.Int           `json:"target_port,omitzero"`
	Backends   maybe.Of[[]Backend] `json:"backends"`
}

// Backend is one app behind a listener.
type Backend struct {
	App       string           `json:"app"`
	Port      maybe.Int        `json:"port"`
	Addresses Addresses        `json:"addresses"`
	Probe     maybe.Of[*Probe] `json:"probe"`
}

// SRVRecord is the DNS name and the number of one port and protocol.
type SRVRecord struct {
	Name string    `json:"name"`
	Port maybe.Int `json:"port"`
}

// Outputs describes the service, given its front ports.
func (s *Service) Outputs(result allocator.Result) (ServiceOutputs, problem.List) {
	numbers := make(map[string]maybe.Int, len(s.ports))
	listeners := make(map[string]Listener, len(s.ports))
	probes := s.chooseProbes()
	for _, port := range s.ports {
		numbers[port.name] = result.Start(port.name)
		listeners[port.name] = Listener{
			Port:       numbers[port.name],
			Size:       port.size,
			Protocol:   protocolText(port.protocols),
			TargetPort: port.targetPort(),
			Backends:   port.backends(probes),
		}
	}
	return ServiceOutputs{
		ID:           s.config.id(),
		ServicePorts: maybe.UnknownIf(s.namesUnknown, numbers),
		Listeners:    maybe.UnknownIf(s.namesUnknown, listeners),
		PortRange:    s.portRange(result),
		SRVRecords:   s.srvRecords(numbers),
	}, nil
}

// portRange runs from the first number in use to the last. It is empty if it
// would cover a number that is not the service's.
func (s *Service) portRange(result allocator.Result) maybe.String {
	unknown := result.Undecided || s.config.Contiguous.Unknown
	var inUse ports.Set
	for _, port := range s.ports {
		unknown = unknown || port.size.Unknown
		inUse.Add(ports.Block{Start: result.Grants[port.name].Start, Size: port.size.Value})
	}
	if span := inUse.Span(); !unknown && result.Numbers().Covers(span) {
		return maybe.Known(fmt.Sprintf("%d-%d", span.Start, span.Last()))
	}
	return maybe.UnknownIf(unknown, "")
}

func (s *Service) srvRecords(numbers map[string]maybe.Int) maybe.Of[[]SRVRecord] {
	labels := strings.Split(s.config.Name.Value, "/")
	slices.Reverse(labels)
	domain := strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), ".")

	records, unknown := []SRVRecord{}, s.namesUnknown || s.config.Name.Unknown
	for _, port := range s.ports {
		unknown = unknown || port.protocols.Unknown
		for protocol := range port.protocols.Value.Each() {
			records = append(records, SRVRecord{Name: "_" + port.name + "._" + protocol.String() + "." + domain, Port: numbers[port.name]})
		}
	}
	slices.SortFunc(records, func(x, y SRVRecord) int { return cmp.Compare(x.Name, y.Name) })
	return maybe.UnknownIf(unknown, records)
}
