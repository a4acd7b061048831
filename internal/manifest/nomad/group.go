package nomad

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// group is a task group being read.
type group struct {
	*manifest.AppDraft
	writing bool
	// isolated is set where the group has a network namespace, as Connect needs.
	isolated bool
	// labels holds the ports. Those of the group's own network are under a nil task.
	labels map[portLabel]*manifest.Port
	static map[int]*manifest.Port
	// declared is the ports in order, and proxied those that have a part in the mesh.
	declared []*manifest.Port
	proxied  map[*manifest.Port]bool
	// unpublished holds the ports that no task's container receives.
	unpublished map[*manifest.Port]bool
}

type portLabel struct {
	task  *block
	label string
}

func readGroup(draft *manifest.Draft, job, b *block, tasks []*block) {
	if job.label == "" || b.label == "" {
		draft.Errorf(b.at, "this group or its job has no name; give each a label")
	}
	network := readMode(b.first("network").get("mode").required())
	g := &group{
		AppDraft: draft.AddApp(b.at, job.label+"/"+b.label, network), writing: draft.Writing, isolated: network != manifest.Host,
		labels: map[portLabel]*manifest.Port{}, static: map[int]*manifest.Port{}, proxied: map[*manifest.Port]bool{}, unpublished: map[*manifest.Port]bool{},
	}
	g.Labels, g.Overlap = readMeta(job, b), overlap(job, b)

	g.readNetworks(nil, b.all("network"))
	for _, task := range tasks {
		g.readNetworks(task, task.all("resources", "network"))
		g.readPortMaps(task)
	}
	if !g.isolated {
		g.readDrivers(tasks)
	}
	for _, port := range g.declared {
		g.AddPort(port)
	}
	registered := g.readServices(b, tasks)
	if len(registered) > 0 { // They need no pool, since a registration points straight at the backend.
		service := draft.AddService(b.at, g.Name)
		service.Ports, service.Apps, service.Labels = registered, []*manifest.AppDraft{g.AppDraft}, g.Labels
	}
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

// overlap tells why two instances of a group can be due on one host, if they can.
func overlap(job, group *block) string {
	mayExceed := func(count value, limit int) bool {
		number, _ := count.Int()
		return number > limit || count.unknown != ""
	}
	spread := slices.ContainsFunc(append(job.all("constraint"), group.all("constraint")...), func(constraint *block) bool {
		return constraint.get("operator").String() == "distinct_hosts" || constraint.get("distinct_hosts").String() == "true"
	})
	switch periodic := job.first("periodic"); {
	case job.first("parameterized") != nil, periodic != nil && !periodic.get("prohibit_overlap").optional().Bool(false):
		return "its runs can overlap"
	case spread, strings.HasPrefix(job.get("type").String(), "sys"): // "system" and "sysbatch" run one on each host anyway.
		return ""
	case mayExceed(group.get("count"), 1), mayExceed(group.first("scaling").get("max"), 1):
		return "it has several"
	case mayExceed(cmp.Or(group.first("update").get("canary"), job.first("update").get("canary")), 0):
		return "an update starts a canary beside the old one"
	}
	return ""
}

func (g *group) readNetworks(task *block, networks []*block) {
	for _, network := range networks {
		for _, a := range network.attributes {
			if strings.HasSuffix(a.name, "_ports") || a.name == "port" {
				g.Errorf(a.at, `%s is not how a network lists its ports; write a port "label" {} block for each`, a.name)
			}
		}
		for _, child := range network.children {
			g.CheckSpelling(child.at, child.kind, "port")
			if child.kind == "port" {
				g.readPort(task, child)
			}
		}
	}
}

func (g *group) readPort(task, b *block) {
	for _, a := range b.attributes {
		g.CheckSpelling(a.at, a.name, "static", "to")
	}
	key := portLabel{task, b.label}
	if b.label == "" || g.labels[key] != nil {
		g.Errorf(b.at, "the port label %s is empty or already in use in %s; give each port its own", problem.Quote(b.label), g.Name)
	}
	port := &manifest.Port{
		At: b.at, Name: b.label, Protocols: ports.TCP | ports.UDP, Write: b.pin,
		Host:      g.portNumber(b.get("static")),
		Interface: "host_network " + problem.Quote(cmp.Or(b.get("host_network").String(), "default")),
	}
	if to := b.get("to"); to.String() != "-1" {
		port.Container = g.portNumber(to)
	}
	if first := g.static[port.Host]; first != nil && port.Host != 0 { // One number on several host networks counts once.
		g.labels[key] = first
		return
	}
	if port.Write == nil && port.Host == 0 {
		g.Notef(b.at, "port %s of %s cannot be written, so Nomad will choose it: a dynamic block makes it; replace that with the plain blocks that it stands for",
			problem.Quote(b.label), g.Name)
	}
	g.labels[key], g.static[port.Host] = port, port
	g.declared = append(g.declared, port)
}

// portNumber reads a number of a port block. Writing can do without it, and so
// needs no variable that only sets ports.
func (g *group) portNumber(v value) int {
	if g.writing {
		return v.optional().Port()
	}
	return v.required().Port()
}

// port returns the port that a label means in a task, or in the group if task is nil.
func (g *group) port(task *block, label string) *manifest.Port {
	return cmp.Or(g.labels[portLabel{task, label}], g.labels[portLabel{nil, label}])
}
