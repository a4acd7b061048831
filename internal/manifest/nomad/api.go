package nomad

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// hclNames gives the HCL names of the API's keys, in lower case, where the two differ.
var hclNames = map[string]string{
	"taskgroups": "group", "tasks": "task", "networks": "network", "services": "service", "checks": "check",
	"portlabel": "port", "addressmode": "address_mode", "sidecarservice": "sidecar_service", "localserviceport": "local_service_port",
	"constraints": "constraint", "operand": "operator", "hostnetwork": "host_network",
	"parameterizedjob": "parameterized", "prohibitoverlap": "prohibit_overlap",
}

// api converts the API's JSON, whose keys Nomad reads in any letter case.
type api struct{ *manifest.Draft }

func parseAPI(draft *manifest.Draft) *block {
	root := &block{}
	for _, text := range document.ParseJSON(draft.File) {
		for _, node := range oneOrMany(text) {
			job := cmp.Or(node.GetFold("Job"), node)
			if job.GetFold("TaskGroups").Exists() {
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
		b.label = cmp.Or(node.GetFold("ID").Scalar().String(), node.GetFold("Name").Scalar().String())
	case "network":
		c.addPorts(b, node)
	}
	for _, field := range node.Fields() {
		name := field.Key()
		if kind != "meta" && kind != "port_map" { // Their keys are the user's own.
			name = cmp.Or(hclNames[strings.ToLower(name)], strings.ToLower(name))
		}
		for _, item := range oneOrMany(field) {
			c.add(b, name, item)
		}
	}
	return b
}

// add adds an object as a block, and anything else as a setting.
func (c api) add(b *block, name string, node *document.Node) {
	if node.IsObject() {
		b.children = append(b.children, c.convert(name, node))
	} else if node.Exists() {
		b.attributes = append(b.attributes, attribute{name, node.At(), span{}, func() value { return literal(node.Scalar()) }})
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
			port.label = port.get("label").String()
			if list == reserved {
				c.add(port, "static", entry.GetFold("Value"))
			}
			port.pin = func(number int) {
				ready = ready && entry.GetFold("Value").Scalar().Port() == number
				moving[entry] = list == dynamic
				entry.SetNumber(cmp.Or(entry.GetFold("Value").Key(), "Value"), number)
			}
			b.children = append(b.children, port)
		}
	}
	c.AfterWriting(func() {
		moved := slices.DeleteFunc(dynamic.Items(), func(entry *document.Node) bool { return !moving[entry] })
		if ready && len(moved) > 0 {
			dynamic.Replace(dynamic.FormatList(slices.DeleteFunc(dynamic.Items(), func(entry *document.Node) bool { return moving[entry] })))
			network.Set(cmp.Or(reserved.Key(), reservedKey), dynamic.FormatList(append(reserved.Items(), moved...)))
		}
	})
}
