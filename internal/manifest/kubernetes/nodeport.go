package kubernetes

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// healthCheckPortName is the key of a Service's healthCheckNodePort.
const healthCheckPortName = "health-check"

// addNodePorts adds the pooled twin of a Service that has node ports.
func (s *service) addNodePorts(at int, name string) {
	nodePorts, healthCheck := s.readNodePorts(), s.readHealthCheckPort()
	if healthCheck != nil {
		nodePorts = append(nodePorts, healthCheck)
	}
	if len(nodePorts) == 0 {
		return
	}
	if address := s.spec.Value("clusterIP"); address.String() == corev1.ClusterIPNone {
		s.draft.Errorf(address.At, "a headless Service has no node ports; remove clusterIP, or set its type to ClusterIP")
	}
	twin := s.draft.AddService(at, name+"/nodeport")
	twin.Ports, twin.Pooled = nodePorts, true
	twin.Apps, twin.Selector, twin.Labels, twin.ClientIPAffinity = s.Apps, s.Selector, s.Labels, s.ClientIPAffinity
	// kube-proxy answers the health check, and the Service itself needs the backends.
	twin.AllowNoBackends = s.AllowNoBackends || healthCheck != nil
}

func (s *service) readNodePorts() []*manifest.ServicePort {
	entries := s.spec.Get("ports").Items()
	// Entries with one port share a node port, unless each is given its own.
	fixed, open := map[int]int{}, map[int]*manifest.ServicePort{}
	for i, entry := range entries {
		number := entry.Value("nodePort").Port()
		if number != 0 && s.kind != corev1.ServiceTypeNodePort && s.kind != corev1.ServiceTypeLoadBalancer {
			s.draft.Errorf(entry.Get("nodePort").At(), "a Service of type %s has no node ports; set its type to NodePort, or remove nodePort", s.kind)
		}
		fixed[s.Ports[i].Number] = cmp.Or(fixed[s.Ports[i].Number], number)
	}
	automatic := s.kind == corev1.ServiceTypeNodePort ||
		s.kind == corev1.ServiceTypeLoadBalancer && s.spec.Value("allocateLoadBalancerNodePorts").Bool(true)

	var nodePorts []*manifest.ServicePort
	for i, entry := range entries {
		front, nodePort := s.Ports[i], *s.Ports[i]
		nodePort.Number = entry.Value("nodePort").Port()
		nodePort.Write = func(number int) { entry.SetNumber("nodePort", number) }
		if nodePort.Number == 0 && !automatic {
			continue
		}
		if nodePort.Number = cmp.Or(nodePort.Number, fixed[front.Number]); nodePort.Number == 0 {
			if first := open[front.Number]; first != nil && s.share(first, &nodePort, entry) {
				continue
			}
			open[front.Number] = &nodePort
		}
		nodePorts = append(nodePorts, &nodePort)
	}
	return nodePorts
}

// share makes one node port serve a second entry too, if both lead to one number.
func (s *service) share(first, second *manifest.ServicePort, entry *document.Node) bool {
	number := s.targetNumber(first)
	if len(s.selected) > 0 && (number == 0 || number != s.targetNumber(second)) || first.Protocols&second.Protocols != 0 {
		s.draft.Notef(entry.At(), "ports %q and %q lead to different ports, so each has a node port of its own", first.Name, second.Name)
		return false
	}
	if number != 0 {
		first.Target = manifest.Target{Number: number}
	}
	first.Protocols |= second.Protocols
	writeFirst := first.Write
	first.Write = func(number int) {
		writeFirst(number)
		second.Write(number)
	}
	s.draft.Notef(entry.At(), "port %q shares the node port of %q", second.Name, first.Name)
	return true
}

// targetNumber returns the number to which a port leads in every workload, or 0.
func (s *service) targetNumber(port *manifest.ServicePort) int {
	if port.Target.Name == "" {
		return port.Target.Number
	}
	number := 0
	for _, w := range s.selected {
		target := w.named[namedPort{port.Target.Name, port.Protocols}]
		if target == nil || number != 0 && number != target.Container {
			return 0
		}
		number = target.Container
	}
	return number
}

func (s *service) readHealthCheckPort() *manifest.ServicePort {
	const key = "healthCheckNodePort"
	policy := source.Keyword(s.spec.Value("externalTrafficPolicy"), corev1.ServiceExternalTrafficPolicyCluster, corev1.ServiceExternalTrafficPolicyLocal)
	fixed := s.spec.Value(key)
	if s.kind != corev1.ServiceTypeLoadBalancer || policy != corev1.ServiceExternalTrafficPolicyLocal {
		if fixed.Port() != 0 {
			s.draft.Errorf(fixed.At, "%s needs type LoadBalancer and externalTrafficPolicy Local; set those, or remove it", key)
		}
		return nil
	}
	at := s.spec.Get("externalTrafficPolicy").At()
	s.draft.Notef(at, "the node port %q has no backends, because kube-proxy answers it", healthCheckPortName)
	return &manifest.ServicePort{
		At: at, Name: healthCheckPortName, Number: fixed.Port(), Protocols: ports.TCP,
		Write: func(number int) { s.spec.SetNumber(key, number) },
	}
}
