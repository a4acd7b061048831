package nomad

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// service is a service block, and the task that holds it, if any.
type service struct {
	*block
	task *block
	// target is zero if the service has no port that can be known.
	target manifest.Target
}

// readServices adds the ports that a group registers, as one service with no
// pool: a registration points straight at the backend.
func (g *group) readServices(b *block, tasks []*block) {
	var services []*service
	for _, s := range b.all("service") {
		services = append(services, &service{block: s})
	}
	for _, task := range tasks {
		for _, s := range task.all("service") {
			services = append(services, &service{block: s, task: task})
		}
	}
	for _, s := range services { // A sidecar adds ports that any service may name.
		g.readConnect(s)
	}
	var registered []*manifest.ServicePort
	seen := map[manifest.Target]bool{{}: true}
	for _, s := range services {
		if s.target == (manifest.Target{}) {
			s.target = g.readTarget(s.task, s.get("port"), s.get("address_mode"))
		}
		if s.target.Number != 0 && g.isolated {
			s.target = manifest.Target{Port: g.portInside(s.at, s.target.Number)}
		}
		for _, check := range s.all("check") {
			g.readCheck(s, check)
		}
		backend := s.target
		if port := backend.Port; g.Network == manifest.Container && port != nil && port.Container != 0 && !port.Sidecar {
			backend = manifest.Target{Number: port.Container} // Two labels may lead to one.
		}
		switch {
		case seen[backend]:
		case g.Reaches(s.target, true):
			registered = append(registered, servicePort(s))
		default:
			g.draft.Notef(s.at, "this service of %s is left out, because no host port leads to it", g.Name)
		}
		seen[backend] = true
	}
	if len(registered) > 0 {
		draft := g.draft.AddService(b.at, g.Name)
		draft.Ports, draft.Apps, draft.Labels = registered, []*manifest.AppDraft{g.AppDraft}, g.Labels
	}
}

func servicePort(s *service) *manifest.ServicePort {
	port := &manifest.ServicePort{At: s.at, Protocols: ports.TCP, Target: s.target}
	if s.target.Port == nil {
		port.Name = manifest.NumberedName(ports.TCP, s.target.Number)
	}
	return port
}

// readTarget reads the port of a service or a check: a label, or a number.
func (g *group) readTarget(task *block, port, addressMode value) manifest.Target {
	_, isNumber := port.Int()
	switch labelled := g.labelledPort(task, port); {
	case port.Omitted():
	case labelled != nil:
		return manifest.Target{Port: labelled}
	case port.unknown != "":
		g.draft.Notef(port.At, "the port %#.60q is left out, with what uses it: %s", port.Text, port.unknown)
	case isNumber && port.Port() != 0:
		target := g.Outside(port.Port())
		if addressesInside(addressMode) {
			target = g.Inside(port.Port())
		}
		return canonical(target)
	case isNumber:
	case strings.HasPrefix(port.String(), "connect-"):
		g.draft.Notef(port.At, "the port %s is left out, with what uses it, because Nomad adds it", problem.Quote(port.Text))
	default:
		g.draft.Malformed(port.At, port.Text, "%s has no port labelled %s; declare it in the network block, or correct the label", g.Name, problem.Quote(port.Text))
	}
	return manifest.Target{}
}

var portVariable = regexp.MustCompile(`^"?(?:\$\{)?NOMAD_(?:HOST_|ALLOC_)?PORT_([\w-]+)\}?"?$`)

// labelledPort returns the port that a label or its run-time variable means, or nil.
func (g *group) labelledPort(task *block, port value) *manifest.Port {
	if match := portVariable.FindStringSubmatch(port.String()); match != nil {
		return cmp.Or(g.port(task, match[1]), g.port(task, strings.ReplaceAll(match[1], "_", "-")))
	}
	return g.port(task, port.String())
}

// portInside returns the port of a number inside an isolated group. It declares
// one that no port block does.
func (g *group) portInside(at, number int) *manifest.Port {
	if declared := g.Inside(number).Port; declared != nil {
		return declared
	}
	port := &manifest.Port{At: at, Number: number, Container: number, Private: true, Protocols: ports.TCP}
	g.AddPort(port)
	return port
}

// canonical makes the targets of a label and of its number equal.
func canonical(target manifest.Target) manifest.Target {
	if target.Port != nil {
		return manifest.Target{Port: target.Port}
	}
	return target
}

// addressesInside reports whether an address_mode gives the group's own address.
func addressesInside(mode value) bool {
	return strings.HasPrefix(mode.String(), "alloc") || mode.String() == "driver"
}

func (g *group) readCheck(s *service, b *block) {
	kind, path := b.get("type"), b.get("path")
	if unknown := cmp.Or(kind.unknown, path.unknown); unknown != "" {
		g.draft.Notef(b.at, "this check of %s is left out: %s", g.Name, unknown)
		return
	}
	check := &manifest.Check{
		At: b.at, Target: s.target, Path: path.String(),
		Type: source.Keyword(kind.Scalar, manifest.TCPCheck, manifest.HTTPCheck, manifest.GRPCCheck, "script", "docker"),
	}
	if check.Type == "script" || check.Type == "docker" {
		return
	}
	if check.Name = b.get("name").optional().String(); !strings.ContainsFunc(check.Name, input.IsAlphanumeric) {
		check.Name = string(check.Type)
	}
	if check.Type == manifest.HTTPCheck {
		check.Type = source.Keyword(b.get("protocol").optional(), manifest.HTTPCheck, manifest.HTTPSCheck)
	}
	if port := b.get("port"); !port.Omitted() {
		check.Target = g.readTarget(s.task, port, b.get("address_mode"))
	}
	if b.get("expose").optional().Bool(false) && check.Type != manifest.TCPCheck {
		g.expose(s, b, check)
	}
	if check.Target != (manifest.Target{}) {
		g.AddCheck(check)
	}
}
