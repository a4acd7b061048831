package nomad

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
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

// readServices returns the ports that a group registers.
func (g *group) readServices(b *block, tasks []*block) (registered []*manifest.ServicePort) {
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
			registered = append(registered, g.servicePort(s))
		default:
			g.Notef(s.at, "this service of %s is left out, because no host port leads to it; give it the label of a port in network", g.Name)
		}
		seen[backend] = true
	}
	return registered
}

func (g *group) servicePort(s *service) *manifest.ServicePort {
	port := &manifest.ServicePort{At: s.at, Protocols: ports.TCP, Target: s.target}
	if s.target.Port == nil {
		port.Name = manifest.NumberedName(ports.TCP, s.target.Number)
	}
	if g.unpublished[s.target.Port] && !addressesInside(s.get("address_mode")) && s.get("address").Omitted() {
		g.Notef(s.at, "this service of %s cannot be reached, because no container publishes its port; add %s to ports in a task's config", g.Name, problem.Quote(s.target.Port.Name))
	}
	if s.looksLikeUDP() {
		g.Notef(s.at, `this service of %s looks like UDP, but is read as TCP because Nomad states no protocol; set protocol = "udp" for it in portplan_service`, g.Name)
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
		g.Notef(port.At, "the port %#.60q is left out, with what uses it: %s", port.Text, port.unknown)
	case isNumber && port.Port() != 0 && addressesInside(addressMode):
		return g.Inside(port.Port())
	case isNumber && port.Port() != 0:
		return g.Outside(port.Port())
	case isNumber, strings.HasPrefix(port.String(), "connect-"): // Nomad adds those for the mesh.
	default:
		g.Malformed(port.At, port.Text, "%s has no port labelled %s; declare it in the network block, or correct the label", g.Name, problem.Quote(port.Text))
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

// addressesInside reports whether an address_mode gives the group's own address.
func addressesInside(mode value) bool {
	return strings.HasPrefix(mode.String(), "alloc") || mode.String() == "driver"
}

func (g *group) readCheck(s *service, b *block) {
	kind, path := b.get("type"), b.get("path")
	if unknown := cmp.Or(kind.unknown, path.unknown); unknown != "" {
		g.Notef(b.at, "this check of %s is left out: %s", g.Name, unknown)
		return
	}
	check := &manifest.Check{
		At: b.at, Target: s.target, Path: path.String(),
		Type: kind.Keyword(manifest.TCPCheck, manifest.HTTPCheck, manifest.GRPCCheck, "script", "docker"),
	}
	if check.Type == "script" || check.Type == "docker" {
		return
	}
	check.Name = b.get("name").optional().String()
	if !strings.ContainsFunc(check.Name, input.IsAlphanumeric) {
		check.Name = check.Type
	}
	if check.Type == manifest.HTTPCheck {
		check.Type = b.get("protocol").optional().Keyword(manifest.HTTPCheck, manifest.HTTPSCheck)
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
