// Package kubernetes reads and writes the ports of Kubernetes workloads and Services.
package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// Reader returns the reader of Kubernetes objects in YAML or JSON.
func Reader() manifest.Reader { return ReaderIn("") }

// ReaderIn is Reader with a namespace for the objects that name none, as with kubectl -n.
func ReaderIn(namespace string) manifest.Reader {
	return manifest.Reader{System: manifest.Kubernetes, Fill: func(draft *manifest.Draft) { fill(draft, namespace) }}
}

// object is one Kubernetes object.
type object struct {
	*document.Node
	// kind is in lower case.
	kind, namespace, name string
	// custom is set outside Kubernetes's own API groups. Knative has a Service too.
	custom bool
	// namespaceGuessed is set where neither the object nor the user names a namespace.
	namespaceGuessed bool
}

func (o object) id() string { return o.namespace + "/" + o.name }

// cluster is the objects of one text.
type cluster struct {
	*manifest.Draft
	namespace string
	objects   []object
	workloads workloads
	// services holds each Service by its id.
	services map[string]*service
	// podMakers names the custom resources that may make pods which the text does not show. So may an operator that it installs.
	podMakers        []string
	installsOperator bool
}

func fill(draft *manifest.Draft, namespace string) {
	roots := document.Parse(draft.File)
	if len(roots) == 0 {
		draft.Errorf(0, "the text is empty; give Kubernetes objects in YAML or JSON")
	}
	c := &cluster{Draft: draft, namespace: namespace, services: map[string]*service{}}
	c.workloads = workloads{byID: map[string]*workload{}, byLabel: map[label][]*workload{}}
	c.addObjects(roots, "")
	// Each step refers to what those before it found. Built-in workloads have the first claim to a name.
	for _, step := range []func(object){c.readBuiltIn, c.readCustom, c.readService, c.checkRoutes} {
		for _, o := range c.objects {
			if draft.Err() == nil {
				step(o)
			}
		}
	}
}

// addObjects adds objects, and those in lists. The items of a typed list may omit their kind.
func (c *cluster) addObjects(nodes []*document.Node, impliedKind string) {
	for _, node := range nodes {
		if node.IsList() {
			c.addObjects(node.Items(), "")
			continue
		}
		kind := cmp.Or(strings.ToLower(node.Value("kind").String()), impliedKind)
		itemKind, isList := strings.CutSuffix(kind, "list")
		group, _, versioned := strings.Cut(node.Value("apiVersion").String(), "/")
		custom := versioned && strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
		switch {
		case kind == "":
			c.Errorf(node.At(), `this object has no "kind", so it is not a Kubernetes object; give it one, or remove it`)
		case !input.IsName(kind, "-"):
			node.Value("kind").Refuse(`the kind of an object, such as "Service"`)
		case isList && !custom && node.Get("items").Exists():
			c.addObjects(node.Get("items").Items(), itemKind)
		case kind == "pod" && slices.Contains([]string{podSucceeded, podFailed}, node.Value("status", "phase").String()): // It holds no port any more.
		default:
			namespace := cmp.Or(node.Value("metadata", "namespace").String(), c.namespace)
			c.objects = append(c.objects, object{
				Node: node, kind: kind, custom: custom, namespace: cmp.Or(namespace, namespaceDefault), namespaceGuessed: namespace == "",
				name: cmp.Or(node.Value("metadata", "name").String(), strings.TrimSuffix(node.Value("metadata", "generateName").String(), "-")),
			})
		}
	}
}

// requireName returns the position of an object's name.
func (c *cluster) requireName(o object) int {
	if o.name == "" {
		c.Errorf(o.At(), "this %s has no metadata.name; give it one", o.kind)
	}
	return cmp.Or(o.Value("metadata", "name").At, o.At())
}
