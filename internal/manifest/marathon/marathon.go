// Package marathon reads and writes the ports of Marathon apps, groups and pods.
package marathon

import (
	"path"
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
	for _, root := range roots {
		readAny(draft, root, "/")
	}
}

// readAny tells the shapes apart by their fields, since none names its own kind.
func readAny(draft *manifest.Draft, node *document.Node, group string) {
	switch {
	case node.IsList():
		for _, item := range node.Items() {
			readAny(draft, item, group)
		}
	case node.Get("app").IsObject():
		readApp(draft, node.Get("app"), group)
	case node.Get("spec", "containers").Exists() && node.Get("id").Exists(): // A pod's status.
		readPod(draft, node.Get("spec"), group)
	case node.Get("containers").Exists():
		readPod(draft, node, group)
	case node.Get("apps").Exists(), node.Get("groups").Exists(), node.Get("pods").Exists():
		readGroup(draft, node, group)
	default:
		readApp(draft, node, group)
	}
}

func readGroup(draft *manifest.Draft, node *document.Node, parent string) {
	id := absolute(node.Value("id").String(), parent)
	for _, member := range append(node.Get("apps").Items(), node.Get("pods").Items()...) {
		readAny(draft, member, id)
	}
	for _, group := range node.Get("groups").Items() {
		readGroup(draft, group, id)
	}
}

func absolute(id, group string) string {
	if path.IsAbs(id) {
		return path.Clean(id)
	}
	return path.Join(group, id)
}

// addApp adds an app or a pod under its id, with no ports yet.
func addApp(draft *manifest.Draft, node *document.Node, group string, network manifest.Network) *manifest.AppDraft {
	at, id := node.At(), node.Value("id")
	if id.Omitted() {
		draft.Errorf(at, `this object has no "id", so it is not a Marathon app or pod; give it one`)
	} else {
		at = id.At
	}
	app := draft.AddApp(at, strings.TrimPrefix(absolute(id.String(), group), "/"), network)
	app.Labels = node.Get("labels").Strings()
	return app
}

func texts(list *document.Node) []string {
	var texts []string
	for _, item := range list.Items() {
		texts = append(texts, item.Scalar().String())
	}
	return texts
}

func several(instances *document.Node) bool {
	count, _ := instances.Scalar().Int()
	return count > 1
}
