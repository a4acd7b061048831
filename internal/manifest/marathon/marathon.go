// Package marathon reads and writes the ports of Marathon apps, groups and pods.
package marathon

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// Reader returns the reader of Marathon's JSON: definitions and API replies.
func Reader() manifest.Reader {
	return manifest.Reader{System: manifest.Marathon, Fill: fill}
}

func fill(draft *manifest.Draft) {
	roots := document.ParseJSON(draft.File)
	if len(roots) == 0 {
		draft.Errorf(0, "the text is empty; give the JSON of a Marathon app, group or pod")
	}
	c := &catalogue{Draft: draft, open: openPorts{}}
	for _, root := range roots {
		c.readAny(root, "/")
	}
	c.addServices()
	c.open.note(draft)
}

// catalogue is the apps of one text.
type catalogue struct {
	*manifest.Draft
	apps []*app
	open openPorts
}

// readAny tells the shapes apart by their fields, since none names its own kind.
func (c *catalogue) readAny(node *document.Node, group string) {
	switch {
	case node.IsList():
		for _, item := range node.Items() {
			c.readAny(item, group)
		}
	case node.Get("app").IsObject():
		c.readApp(node.Get("app"), group)
	case node.Get("spec", "containers").Exists() && node.Get("id").Exists(): // A pod's status.
		c.readPod(node.Get("spec"), group)
	case node.Get("containers").Exists():
		c.readPod(node, group)
	case node.Get("apps").Exists(), node.Get("groups").Exists(), node.Get("pods").Exists():
		c.readGroup(node, group)
	default:
		c.readApp(node, group)
	}
}

func (c *catalogue) readGroup(node *document.Node, parent string) {
	id := absolute(node.Value("id").String(), parent)
	for _, member := range append(node.Get("apps").Items(), node.Get("pods").Items()...) {
		c.readAny(member, id)
	}
	for _, group := range node.Get("groups").Items() {
		c.readGroup(group, id)
	}
}

func absolute(id, group string) string {
	if path.IsAbs(id) {
		return path.Clean(id)
	}
	return path.Join(group, id)
}

// addApp adds an app or a pod under its id, with no ports yet.
func (c *catalogue) addApp(node *document.Node, group string, network manifest.Network) *manifest.AppDraft {
	at, id := node.At(), node.Value("id")
	if id.Omitted() {
		c.Errorf(at, `this object has no "id", so it is not a Marathon app or pod; give it one`)
	} else {
		at = id.At
	}
	app := c.AddApp(at, strings.TrimPrefix(absolute(id.String(), group), "/"), network)
	app.Labels = node.Get("labels").Strings()
	return app
}

// overlap tells why two instances can run at once, if they can. By default an upgrade
// keeps every old instance until a new one is healthy, unless a volume ties it to its host.
func overlap(instances, upgrade *document.Node, volumes []*document.Node) string {
	count, _ := instances.Scalar().Int()
	capacity, isWhole := upgrade.Value("minimumHealthCapacity").Int()
	resident := slices.ContainsFunc(volumes, func(volume *document.Node) bool {
		return cmp.Or(volume.Get("persistent"), volume.Get("external")).Exists()
	})
	switch {
	case count > 1:
		return "it has several"
	case resident, isWhole && capacity == 0:
		return ""
	}
	return `an upgrade starts a second unless "minimumHealthCapacity" is 0`
}
