package nomad

import (
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// group is a task group being read.
type group struct {
	*manifest.AppDraft
	draft *manifest.Draft
	// isolated is set where the group has a network namespace, as Connect needs.
	isolated bool
	// labels holds the ports. Those of the group's own network are under a nil task.
	labels map[portLabel]*manifest.Port
	static map[int]*manifest.Port
	// declared is the ports in order, and proxied those that have a part in the mesh.
	declared []*manifest.Port
	proxied  map[*manifest.Port]bool
}

type portLabel struct {
	task  *block
	label string
}

func readGroup(draft *manifest.Draft, job job, b *block, tasks []*block) {
	if job.name == "" || b.label == "" {
		draft.Errorf(b.at, "this group or its job has no name; give each a label")
	}
	network := readMode(b.first("network").get("mode").required())
	g := &group{
		AppDraft: draft.AddApp(b.at, job.name+"/"+b.label, network), draft: draft, isolated: network != manifest.Host,
		labels: map[portLabel]*manifest.Port{}, static: map[int]*manifest.Port{}, proxied: map[*manifest.Port]bool{},
	}
	g.Labels, g.Replicated = withMeta(job.meta, b), several(b.get("count")) || several(b.first("scaling").get("max"))

	g.readNetworks(nil, b.all("network"))
	for _, task := range tasks {
		g.readNetworks(task, task.all("resources", "network"))
		g.readPortMaps(task)
	}
	for _, port := range g.declared {
		if port.Container != 0 && g.Network == manifest.Host { // The task driver does the mapping.
			g.Network = manifest.Bridge
		}
		g.AddPort(port)
	}
	g.readServices(b, tasks)
}

func readMode(mode source.Scalar) manifest.Network {
	switch word := strings.ToLower(mode.String()); {
	case word == "bridge":
		return manifest.Bridge
	case word == "none", strings.HasPrefix(word, "cni/"):
		return manifest.Container
	case word != "" && word != "host":
		mode.Refuse(`"host", "bridge", "none" or "cni/" and a name`)
	}
	return manifest.Host
}

// several reports whether a count is, or may be, more than one.
func several(count value) bool {
	number, _ := count.Int()
	return number > 1 || count.unknown != ""
}

func (g *group) readNetworks(task *block, networks []*block) {
	for _, network := range networks {
		for _, a := range network.attributes {
			if strings.HasSuffix(a.name, "_ports") || a.name == "port" {
				g.draft.Errorf(a.at, `%s is not how a network lists its ports; write a port "label" {} block for each`, a.name)
			}
		}
		for _, child := range network.children {
			g.draft.CheckSpelling(child.at, child.kind, "port")
		}
		for _, port := range network.all("port") {
			g.readPort(task, port)
		}
	}
}

func (g *group) readPort(task, b *block) {
	for _, a := range b.attributes {
		g.draft.CheckSpelling(a.at, a.name, "static", "to")
	}
	key := portLabel{task, b.label}
	if b.label == "" || g.labels[key] != nil {
		g.draft.Errorf(b.at, "the port label %s is empty or already in use in %s; give each port its own", problem.Quote(b.label), g.Name)
	}
	port := &manifest.Port{
		At: b.at, Name: b.label, Protocols: ports.TCP | ports.UDP, Write: b.pin,
		Host: g.portNumber(b.get("static")),
	}
	if to := b.get("to"); to.String() != "-1" {
		port.Container = g.portNumber(to)
	}
	if first := g.static[port.Host]; first != nil && port.Host != 0 {
		g.draft.Notef(b.at, "port %s is read as %q, which has the same static port: a pool gives a number for every host network",
			problem.Quote(b.label), first.Name)
		g.labels[key] = first
		return
	}
	if b.get("ignore_collision").optional().Bool(false) {
		g.draft.Notef(b.at, "ignore_collision is left out, because a number has one owner in a pool")
	}
	if port.Write == nil && port.Host == 0 {
		g.draft.Notef(b.at, "port %s of %s cannot be written, so Nomad will choose it: a dynamic block makes it; pass the number in a variable",
			problem.Quote(b.label), g.Name)
	}
	g.labels[key], g.static[port.Host] = port, port
	g.declared = append(g.declared, port)
}

// portNumber reads a number of a port block. Writing can do without it, and so
// needs no variable that only sets ports.
func (g *group) portNumber(v value) int {
	if g.draft.Writing {
		return v.optional().Port()
	}
	return v.required().Port()
}

// readPortMaps reads where a task's driver maps its ports.
func (g *group) readPortMaps(task *block) {
	if computed := task.first("config").get("port_map"); len(task.all("config", "port_map")) == 0 {
		computed.required()
	}
	for _, portMap := range task.all("config", "port_map") {
		for _, a := range portMap.attributes {
			switch port, inside := g.port(task, a.name), a.evaluate(); {
			case port == nil:
				g.draft.Notef(a.at, "port_map's %s is left out, because %s has no port of that label", problem.Quote(a.name), g.Name)
			case inside.unknown != "":
				g.draft.Notef(a.at, "port_map's %s is left out: %s", problem.Quote(a.name), inside.unknown)
			default:
				port.Container = inside.Port()
			}
		}
	}
}

// port returns the port that a label means in a task, or in the group if task is nil.
func (g *group) port(task *block, label string) *manifest.Port {
	if port := g.labels[portLabel{task, label}]; port != nil {
		return port
	}
	return g.labels[portLabel{nil, label}]
}
