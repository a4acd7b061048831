package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// service is a Service being read.
type service struct {
	*manifest.ServiceDraft
	object
	draft       *manifest.Draft
	spec        *document.Node
	serviceType string
	selected    []*workload
	// offers holds the names and the numbers of its ports.
	offers map[string]bool
}

func (c *cluster) readService(o object) {
	if o.kind != "service" || o.custom {
		return
	}
	at, spec := c.requireName(o), o.Get("spec")
	spec.CheckSpelling(serviceSpecKeys...)
	s := &service{
		ServiceDraft: c.AddService(at, o.id()), object: o, draft: c.Draft, spec: spec, offers: map[string]bool{},
		serviceType: spec.Value("type").Keyword(typeClusterIP, typeNodePort, typeLoadBalancer, typeExternalName),
	}
	c.services[o.id()] = s
	s.Labels = o.Get("metadata", "labels").Strings()
	s.ClientIPAffinity = spec.Value("sessionAffinity").Keyword(affinityNone, affinityClientIP) == affinityClientIP
	if s.serviceType != typeExternalName {
		s.Selector = spec.Get("selector").Strings()
	}
	s.AllowNoBackends = len(s.Selector) == 0 || len(c.workloads.byLabel) == 0
	if !s.AllowNoBackends {
		c.selectWorkloads(s)
	}
	for _, entry := range spec.Get("ports").Items() {
		s.readPort(entry)
	}
	s.addNodePorts(at)
}

func (c *cluster) selectWorkloads(s *service) {
	s.selected = c.workloads.selected(s.namespace, s.Selector)
	for _, w := range s.selected {
		s.Apps = append(s.Apps, w.AppDraft)
		// The plan matches the selector again, and sees only the labels of templates.
		maps.DeleteFunc(s.Selector, func(key, value string) bool { return w.Labels[key] != value })
	}
	at := s.spec.Get("selector").At()
	if len(s.selected) == 0 {
		c.explainNoMatch(s, at)
	}
	if c.workloads.selections > maxSelections {
		c.Errorf(at, "the selectors pair more than the limit of %d Services and workloads; split the text, or use narrower labels", maxSelections)
	}
}

// explainNoMatch excuses a selector whose pods may come from elsewhere. Any other
// is left for the plan to refuse, where a user can still allow it.
func (c *cluster) explainNoMatch(s *service, at int) {
	podMaker := c.podMaker(s.namespace)
	elsewhere, nearest := c.workloads.selected("", s.Selector), c.workloads.nearest(s)
	guessed := slices.IndexFunc(elsewhere, func(w *workload) bool { return s.namespaceGuessed || w.object.namespaceGuessed })
	switch {
	case guessed >= 0:
		w := elsewhere[guessed]
		c.Errorf(at, "the selector of %s matches %s, but only one of them names a namespace; pass { namespace = %q } after the other arguments, as with kubectl -n",
			s.id(), w.Name, map[bool]string{true: w.object.namespace, false: s.namespace}[s.namespaceGuessed])
	case podMaker != "" && c.workloads.byID[s.id()] == nil: // A Service named like a workload is meant for it.
		s.AllowNoBackends = true
		c.Notef(at, "the selector of %s matches no workload in the text, and passes because %s may make its pods; make sure of its labels", s.id(), podMaker)
	case len(elsewhere) > 0:
		c.Notef(at, "the selector of %s matches %s, but a Service sees only its own namespace; move one of them", s.id(), elsewhere[0].Name)
	case nearest.object.namespace == s.namespace, s.namespaceGuessed, nearest.object.namespaceGuessed:
		s.Apps = []*manifest.AppDraft{nearest.AppDraft}
	default:
		s.AllowNoBackends = true
		c.Notef(at, "the selector of %s passes because the text has no workload in its namespace; make sure of its namespace and its labels", s.id())
	}
}

func (s *service) readPort(entry *document.Node) {
	entry.CheckSpelling(servicePortKeys...)
	name, number, protocol := entry.Value("name").String(), entry.Value("port").Port(), readProtocol(entry)
	if number == 0 {
		s.draft.Errorf(entry.At(), `this Service port has no "port"; give it a number from 1 to %d`, ports.Max)
	}
	s.offers[name], s.offers[strconv.Itoa(number)] = true, true
	target := readReference(entry.Value("targetPort"))
	followsPort := target == manifest.Target{}
	if followsPort {
		target.Number = number
	}
	if target.Name != "" && len(s.selected) == 1 { // Its key differs where two containers use the name.
		target.Port = s.selected[0].named[portKey{target.Name, protocol}]
	}
	s.Ports = append(s.Ports, &manifest.ServicePort{
		At: entry.At(), Name: cmp.Or(name, manifest.NumberedName(protocol, number)), Number: number, Protocols: protocol, Target: target,
		Write: func(allocated int) {
			entry.SetNumber("port", allocated)
			if followsPort && allocated != number {
				entry.SetNumber("targetPort", number)
			}
		},
	})
}

// readProtocol returns the one protocol of a port.
func readProtocol(port *document.Node) ports.Protocols {
	return source.Scalar{Text: port.Value("protocol").Keyword(protocolTCP, protocolUDP, protocolSCTP)}.Protocols()
}

// readReference reads a port's number or name. A name has a letter in it, so a
// number in quotes is a number.
func readReference(value source.Scalar) manifest.Target {
	if _, isNumber := value.Int(); isNumber || value.Omitted() {
		return manifest.Target{Number: value.Port()}
	}
	if !input.IsName(value.String(), "-_") {
		value.Refuse("the number or the name of a port")
	}
	return manifest.Target{Name: value.String()}
}
