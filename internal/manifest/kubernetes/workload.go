package kubernetes

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

var containerPortKeys = fieldsOf[corev1.ContainerPort]()

// workload is the pods of a Deployment or its like.
type workload struct {
	*manifest.AppDraft
	draft     *manifest.Draft
	namespace string
	// named holds the ports that a Service's named targets mean.
	named map[namedPort]*manifest.Port
	// published holds the ports that have a host port.
	published map[hostPort]*manifest.Port
}

type namedPort struct {
	name     string
	protocol ports.Protocols
}

type hostPort struct {
	number   int
	protocol ports.Protocols
}

func (c *cluster) readWorkload(o object, pod *document.Node) {
	spec := pod.Get("spec")
	spec.CheckSpelling("containers", "hostNetwork")
	network := manifest.Container
	if spec.Value("hostNetwork").Bool(false) {
		network = manifest.Host
	}
	w := &workload{
		AppDraft: c.draft.AddApp(o.nameAt(), c.workloads.claimName(o.name(c.draft.File), o.kind), network),
		draft:    c.draft, namespace: o.namespace(),
		named: map[namedPort]*manifest.Port{}, published: map[hostPort]*manifest.Port{},
	}
	w.Labels = pod.Get("metadata", "labels").Strings()
	replicas, _ := o.Value("spec", "replicas").Int()
	w.Replicated = replicas > 1
	c.workloads.add(w)

	containers := spec.Get("containers").Items()
	for _, container := range spec.Get("initContainers").Items() {
		if container.Value("restartPolicy").String() == string(corev1.ContainerRestartPolicyAlways) {
			containers = append(containers, container)
		} else if declared := container.Get("ports"); len(declared.Items()) > 0 {
			c.draft.Notef(declared.At(), "the ports of this init container are left out, because it ends before %s serves", w.Name)
		}
	}
	declared := make([]map[string]*manifest.Port, len(containers))
	for i, container := range containers {
		declared[i] = w.readPorts(container)
	}
	for i, container := range containers {
		w.readProbes(container, declared[i], len(containers) > 1)
	}
}

// readPorts reads a container's ports, and returns them by name.
func (w *workload) readPorts(container *document.Node) map[string]*manifest.Port {
	container.CheckSpelling("ports", "readinessProbe", "livenessProbe", "startupProbe")
	byName := map[string]*manifest.Port{}
	for _, entry := range container.Get("ports").Items() {
		name, port := entry.Value("name").String(), w.readPort(entry)
		byName[name] = port
		key := namedPort{name, port.Protocols}
		w.named[key] = cmp.Or(w.named[key], port)
	}
	return byName
}

func (w *workload) readPort(entry *document.Node) *manifest.Port {
	entry.CheckSpelling(containerPortKeys...)
	inside := entry.Value("containerPort").Port()
	port := &manifest.Port{
		At: entry.At(), Name: entry.Value("name").String(), Number: inside, Container: inside,
		Host: entry.Value("hostPort").Port(), Protocols: readProtocol(entry),
		Write: func(number int) { entry.SetNumber("hostPort", number) },
	}
	if inside == 0 {
		w.draft.Errorf(port.At, "this port has no containerPort; give it a number from 1 to %d", ports.Max)
	}
	if w.Network == manifest.Host {
		if port.Host != 0 && port.Host != inside {
			w.draft.Errorf(port.At, "with hostNetwork, hostPort %d must equal containerPort %d; remove hostPort", port.Host, inside)
		}
		port.Host, port.Write = inside, nil
	}
	if address := entry.Value("hostIP").String(); address != "" && address != "0.0.0.0" && port.Host != 0 {
		w.draft.Notef(port.At, "host port %d of %s is read without its hostIP, because a pool gives a number for every address", port.Host, w.Name)
	}
	if first := w.published[hostPort{port.Host, port.Protocols}]; first != nil && port.Host != 0 {
		w.draft.Notef(port.At, "host port %d of %s is counted once, on line %d", port.Host, w.Name, w.draft.Line(first.At))
		if w.Network == manifest.Host {
			return first
		}
		port.Host = 0
	}
	port.Private = port.Host == 0
	w.published[hostPort{port.Host, port.Protocols}] = port
	w.AddPort(port)
	return port
}
