package kubernetes

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/labels"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

var (
	serviceSpecKeys = fieldsOf[corev1.ServiceSpec]()
	servicePortKeys = fieldsOf[corev1.ServicePort]()
)

// service is a Service being read.
type service struct {
	*manifest.ServiceDraft
	draft    *manifest.Draft
	spec     *document.Node
	kind     corev1.ServiceType
	selected []*workload
}

func (c *cluster) readService(o object) {
	name, spec := o.name(c.draft.File), o.Get("spec")
	spec.CheckSpelling(serviceSpecKeys...)
	s := &service{
		ServiceDraft: c.draft.AddService(o.nameAt(), name), draft: c.draft, spec: spec,
		kind: source.Keyword(spec.Value("type"),
			corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName),
	}
	s.Labels = o.Get("metadata", "labels").Strings()
	s.ClientIPAffinity = source.Keyword(spec.Value("sessionAffinity"), corev1.ServiceAffinityNone, corev1.ServiceAffinityClientIP) == corev1.ServiceAffinityClientIP
	if s.kind != corev1.ServiceTypeExternalName {
		s.Selector = spec.Get("selector").Strings()
	}
	if s.AllowNoBackends = len(s.Selector) == 0 || len(c.workloads.all) == 0; !s.AllowNoBackends {
		s.selectFrom(&c.workloads, name, o.namespace())
	}
	for _, entry := range spec.Get("ports").Items() {
		s.Ports = append(s.Ports, s.readPort(entry))
	}
	s.addNodePorts(o.nameAt(), name)
}

// selectFrom gives the service the workloads that it selects. Failing that it
// gives the nearest, for the plan to refuse by name.
func (s *service) selectFrom(workloads *workloads, name, namespace string) {
	s.selected = workloads.selected(namespace, s.Selector)
	for _, w := range s.selected {
		s.Apps = append(s.Apps, w.AppDraft)
	}
	at := s.spec.Get("selector").At()
	if workloads.selections > maxSelections {
		s.draft.Errorf(at, "the selectors pair more than the limit of %d Services and workloads; split the text, or use narrower labels", maxSelections)
	}
	if len(s.selected) > 0 {
		return
	}
	nearest := workloads.nearest(name, namespace, s.Selector)
	s.Apps = []*manifest.AppDraft{nearest.AppDraft}
	s.draft.Notef(at, "the selector of %s matches no workload in its namespace; the nearest is %s", name, nearest.Name)
	if labels.Match(s.Selector, nearest.Labels) { // The namespace is all that it lacks.
		s.Selector[corev1.LabelMetadataName] = namespace
	}
}

func (s *service) readPort(entry *document.Node) *manifest.ServicePort {
	entry.CheckSpelling(servicePortKeys...)
	number, protocol := entry.Value("port").Port(), readProtocol(entry)
	if number == 0 {
		s.draft.Errorf(entry.At(), `this Service port has no "port"; give it a number from 1 to %d`, ports.Max)
	}
	target := readReference(entry.Value("targetPort"))
	followsPort := target == manifest.Target{}
	if followsPort {
		target.Number = number
	}
	if target.Name != "" && len(s.selected) == 1 { // Its key differs where two containers use the name.
		target.Port = s.selected[0].named[namedPort{target.Name, protocol}]
	}
	return &manifest.ServicePort{
		At: entry.At(), Name: cmp.Or(entry.Value("name").String(), manifest.NumberedName(protocol, number)),
		Number: number, Protocols: protocol, Target: target,
		Write: func(allocated int) {
			entry.SetNumber("port", allocated)
			if followsPort && allocated != number {
				entry.SetNumber("targetPort", number)
			}
		},
	}
}
