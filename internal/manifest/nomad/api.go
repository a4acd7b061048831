package nomad

import (
	"cmp"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// apiType gives the HCL names of the fields of one of the API's types.
type apiType struct {
	// attributes and children map an API name to an HCL name.
	attributes, children map[string]string
}

var apiTypes = map[string]apiType{
	"job": {children: map[string]string{"TaskGroups": "group", "Meta": "meta"}},
	"group": {
		map[string]string{"Count": "count"},
		map[string]string{"Networks": "network", "Services": "service", "Tasks": "task", "Meta": "meta", "Scaling": "scaling"},
	},
	"scaling":   {attributes: map[string]string{"Max": "max"}},
	"task":      {children: map[string]string{"Config": "config", "Resources": "resources", "Services": "service"}},
	"config":    {children: map[string]string{"port_map": "port_map"}},
	"resources": {children: map[string]string{"Networks": "network"}},
	"network":   {attributes: map[string]string{"Mode": "mode"}},
	"port":      {attributes: map[string]string{"To": "to", "HostNetwork": "host_network", "IgnoreCollision": "ignore_collision"}},
	"service": {
		map[string]string{"Name": "name", "PortLabel": "port", "AddressMode": "address_mode"},
		map[string]string{"Checks": "check", "Connect": "connect"},
	},
	"check": {attributes: map[string]string{
		"Name": "name", "Type": "type", "Path": "path", "Protocol": "protocol",
		"PortLabel": "port", "AddressMode": "address_mode", "Expose": "expose",
	}},
	"connect":         {children: map[string]string{"SidecarService": "sidecar_service", "Gateway": "gateway"}},
	"sidecar_service": {map[string]string{"Port": "port"}, map[string]string{"Proxy": "proxy"}},
	"proxy":           {map[string]string{"LocalServicePort": "local_service_port"}, map[string]string{"Upstreams": "upstreams"}},
	"upstreams":       {attributes: map[string]string{"LocalBindPort": "local_bind_port"}},
}

// api converts the API's JSON, whose keys Nomad reads in any letter case.
type api struct{ *manifest.Draft }

func parseAPI(draft *manifest.Draft) *block {
	root := &block{}
	for _, text := range document.ParseJSON(draft.File) {
		for _, node := range oneOrMany(text) {
			if job := cmp.Or(node.GetFold("Job"), node); job.GetFold("TaskGroups").Exists() {
				root.children = append(root.children, api{draft}.convert("job", job))
			} else {
				draft.Errorf(job.At(), `this object has no "TaskGroups", so it is not a job in the API's form; give what "nomad job run -output" prints`)
			}
		}
	}
	return root
}

func oneOrMany(node *document.Node) []*document.Node {
	if node.IsList() || !node.Exists() {
		return node.Items()
	}
	return []*document.Node{node}
}

func (c api) convert(kind string, node *document.Node) *block {
	b := &block{at: node.At(), kind: kind}
	switch kind {
	case "job", "group", "task":
		b.label = node.GetFold("Name").Scalar().String()
		b.label = cmp.Or(node.GetFold("ID").Scalar().String(), b.label)
	case "network":
		c.addPorts(b, node)
	case "meta", "port_map":
		for _, field := range node.Fields() {
			c.addAttribute(b, field.Key(), field)
		}
	}
	for key, name := range apiTypes[kind].attributes {
		c.addAttribute(b, name, node.GetFold(key))
	}
	for key, childKind := range apiTypes[kind].children {
		for _, child := range oneOrMany(node.GetFold(key)) {
			b.children = append(b.children, c.convert(childKind, child))
		}
	}
	return b
}

func (c api) addAttribute(b *block, name string, node *document.Node) {
	if node.Exists() {
		b.attributes = append(b.attributes, attribute{name, node.At(), func() value {
			return literal(c.File, node.At(), node.Key(), node.Scalar().Text)()
		}})
	}
}

// addPorts adds a network's ports. Nomad ignores the Value of a dynamic port, so
// pinning one sets its Value and then, on the next reading, moves it.
func (c api) addPorts(b *block, network *document.Node) {
	const reservedKey = "ReservedPorts"
	reserved, dynamic := network.GetFold(reservedKey), network.GetFold("DynamicPorts")
	moving, ready := map[*document.Node]bool{}, true
	for _, list := range []*document.Node{reserved, dynamic} {
		for _, entry := range list.Items() {
			port := c.convert("port", entry)
			port.label = entry.GetFold("Label").Scalar().String()
			if list == reserved {
				c.addAttribute(port, "static", entry.GetFold("Value"))
			}
			port.pin = func(number int) {
				ready = ready && entry.GetFold("Value").Scalar().Port() == number
				moving[entry] = list == dynamic
				entry.SetNumber(keyIn(entry, "Value"), number)
			}
			b.children = append(b.children, port)
		}
	}
	c.AfterWriting(func() {
		moved := slices.DeleteFunc(dynamic.Items(), func(entry *document.Node) bool { return !moving[entry] })
		if ready && len(moved) > 0 {
			dynamic.Replace(dynamic.FormatList(slices.DeleteFunc(dynamic.Items(), func(entry *document.Node) bool { return moving[entry] })))
			network.Set(keyIn(network, reservedKey), dynamic.FormatList(append(reserved.Items(), moved...)))
		}
	})
}

// keyIn returns a key as an object already spells it.
func keyIn(object *document.Node, key string) string {
	if field := object.GetFold(key); field != nil {
		return field.Key()
	}
	return key
}
