package kubernetes

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// workload is the pods of a Deployment or its like.
type workload struct {
	*manifest.AppDraft
	object object
	// indexed holds the labels that the text gives any of its pods.
	indexed map[label]bool
	// named holds the ports that a Service's named targets mean.
	named map[portKey]*manifest.Port
	// published holds the ports that have a host port, by its number.
	published map[portKey]*manifest.Port
}

// portKey is the name or the number of a port, with its protocol.
type portKey struct {
	reference string
	protocol  ports.Protocols
}

// readWorkload reads a pod template, given how many the object has before it, and
// other labels that some of its pods get, such as a Rollout gives its canaries.
func (c *cluster) readWorkload(o object, pod *document.Node, index int, labelSets ...*document.Node) {
	spec := pod.Get("spec")
	spec.CheckSpelling("containers", "hostNetwork")
	network := manifest.Container
	if spec.Value("hostNetwork").Bool(false) {
		network = manifest.Host
	}
	name := o.id()
	if index > 0 {
		name += "/" + o.kind + "-" + strconv.Itoa(index+1)
	} else if first := c.workloads.byID[name]; first != nil && first.object.kind != o.kind { // Two kinds may share a name.
		name += "/" + o.kind
	}
	w := &workload{
		AppDraft: c.AddApp(c.requireName(o), name, network), object: o, indexed: map[label]bool{},
		named: map[portKey]*manifest.Port{}, published: map[portKey]*manifest.Port{},
	}
	w.Labels = pod.Get("metadata", "labels").Strings()
	c.workloads.byID[name] = w
	if !w.isHook() {
		c.workloads.index(w, append(labelSets, pod.Get("metadata", "labels")))
	}

	containers := spec.Get("containers").Items()
	for _, container := range spec.Get("initContainers").Items() {
		if container.Value("restartPolicy").String() == restartAlways { // Any other ends before the pod serves.
			containers = append(containers, container)
		}
	}
	declared := make([]map[string]*manifest.Port, len(containers))
	for i, container := range containers {
		declared[i] = w.readPorts(container)
	}
	w.readProbes(containers, declared)
}

// isHook reports whether a workload is a Helm test, or a Job that runs during a
// release. Charts give those the app's labels, but they are no backends.
func (w *workload) isHook() bool {
	annotations := w.object.Get("metadata", "annotations")
	hook := cmp.Or(annotations.Get("helm.sh/hook"), annotations.Get("argocd.argoproj.io/hook")).Scalar().String()
	return strings.Contains(hook, "test") || hook != "" && w.object.kind == "job"
}

// readPorts reads a container's ports, and returns them by name.
func (w *workload) readPorts(container *document.Node) map[string]*manifest.Port {
	container.CheckSpelling("ports", "readinessProbe", "livenessProbe", "startupProbe")
	byName := map[string]*manifest.Port{}
	for _, entry := range container.Get("ports").Items() {
		name, port := entry.Value("name").String(), w.readPort(entry)
		byName[name] = port
		key := portKey{name, port.Protocols}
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
		w.Errorf(port.At, "this port has no containerPort; give it a number from 1 to %d", ports.Max)
	}
	if address := topology.CanonicalAddress(entry.Value("hostIP").String()); address != "" {
		port.Interface = "hostIP " + address
	}
	if w.Network == manifest.Host {
		if port.Host != 0 && port.Host != inside {
			w.Errorf(port.At, "with hostNetwork, hostPort %d must equal containerPort %d; remove hostPort", port.Host, inside)
		}
		port.Host, port.Write = inside, nil
	}
	// One number on several hostIPs counts once.
	key := portKey{strconv.Itoa(port.Host), port.Protocols}
	if first := w.published[key]; first != nil && port.Host != 0 {
		if w.Network == manifest.Host {
			return first
		}
		port.Host = 0
	}
	port.Private = port.Host == 0
	w.published[key] = cmp.Or(w.published[key], port)
	w.AddPort(port)
	return port
}
