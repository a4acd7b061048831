// Package kubernetes reads and writes the ports of Kubernetes workloads and Services.
package kubernetes

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Reader returns the reader of Kubernetes objects in YAML or JSON.
func Reader() manifest.Reader {
	return manifest.Reader{System: manifest.Kubernetes, Fill: fill}
}

// podPaths gives where each kind of workload keeps its pod.
var podPaths = map[string][]string{
	"pod":                   {},
	"deployment":            {"spec", "template"},
	"statefulset":           {"spec", "template"},
	"petset":                {"spec", "template"},
	"daemonset":             {"spec", "template"},
	"replicaset":            {"spec", "template"},
	"replicationcontroller": {"spec", "template"},
	"job":                   {"spec", "template"},
	"cronjob":               {"spec", "jobTemplate", "spec", "template"},
	"scheduledjob":          {"spec", "jobTemplate", "spec", "template"},
}

// builtInGroups keeps out custom resources that borrow a kind, like Knative's Service.
var builtInGroups = []string{"", "apps", "batch", "extensions"}

// object is one Kubernetes object.
type object struct {
	*document.Node
	// kind is in lower case.
	kind string
}

func (o object) namespace() string {
	return cmp.Or(o.Value("metadata", "namespace").String(), corev1.NamespaceDefault)
}

// name returns "namespace/name".
func (o object) name(file *source.File) string {
	name := cmp.Or(o.Value("metadata", "name").String(), strings.TrimSuffix(o.Value("metadata", "generateName").String(), "-"))
	if name == "" {
		file.Errorf(o.At(), "this %s has no metadata.name; give it one", o.kind)
	}
	return o.namespace() + "/" + name
}

// nameAt returns the position at which to report on the object as a whole.
func (o object) nameAt() int { return cmp.Or(o.Value("metadata", "name").At, o.At()) }

// cluster is the objects of one text.
type cluster struct {
	draft     *manifest.Draft
	workloads workloads
	services  []object
}

func fill(draft *manifest.Draft) {
	roots := document.Parse(draft.File)
	if len(roots) == 0 {
		draft.Errorf(0, "the text is empty; give Kubernetes objects in YAML or JSON")
	}
	c := &cluster{draft: draft, workloads: newWorkloads()}
	for _, root := range roots {
		c.read(root, "")
	}
	for _, service := range c.services {
		if draft.Err() == nil {
			c.readService(service)
		}
	}
}

// read reads an object or a list. The items of a typed list may omit their kind.
func (c *cluster) read(node *document.Node, impliedKind string) {
	if node.IsList() {
		c.readItems(node, "")
		return
	}
	o := object{node, cmp.Or(strings.ToLower(node.Value("kind").String()), impliedKind)}
	group, _, versioned := strings.Cut(node.Value("apiVersion").String(), "/")
	builtIn := !versioned || slices.Contains(builtInGroups, group)
	itemKind, isList := strings.CutSuffix(o.kind, "list")
	podPath, isWorkload := podPaths[o.kind]
	switch {
	case o.kind == "":
		c.draft.Errorf(node.At(), `this object has no "kind", so it is not a Kubernetes object; give it one, or remove it`)
	case !input.IsName(o.kind, "-"):
		node.Value("kind").Refuse(`the kind of an object, such as "Service"`)
	case isList && builtIn && node.Get("items").Exists():
		c.readItems(node.Get("items"), itemKind)
	case isWorkload && builtIn:
		c.readWorkload(o, o.Get(podPath...))
	case o.kind == "service" && builtIn:
		c.services = append(c.services, o)
	default:
		c.noteOtherKind(o)
	}
}

func (c *cluster) readItems(list *document.Node, impliedKind string) {
	for _, item := range list.Items() {
		c.read(item, impliedKind)
	}
}

func (c *cluster) noteOtherKind(o object) {
	portKeys := []string{"containerPort", "hostPort", "nodePort"}
	if port := o.Search(func(key string) bool { return slices.Contains(portKeys, key) }); port != nil {
		c.draft.Notef(port.At(), "the ports of this %s are left out, because it is not a built-in workload or Service",
			problem.Quote(o.Value("kind").String()))
	}
}

// fieldsOf returns the keys of an API type.
func fieldsOf[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
