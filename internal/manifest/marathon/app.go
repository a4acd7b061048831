package marathon

import (
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// app is a Marathon app being read.
type app struct {
	*manifest.AppDraft
	node *document.Node
	// ports are in the manifest's order, by which labels and checks refer to them.
	ports []port
	// balanced is set for an app with labels for Marathon-LB.
	balanced      bool
	requiresPorts bool
	// newLabels is those to write, as fields of JSON.
	newLabels []string
}

// port is a port of an app, and the service port in front of it.
type port struct {
	back  *manifest.Port
	front *manifest.ServicePort
	// whyOpen tells why Marathon will choose one of the two numbers itself, if
	// one has no Write. It is empty where another note says enough.
	whyOpen string
}

func (c *catalogue) readApp(node *document.Node, group string) {
	node.CheckSpelling("portDefinitions", "ports", "requirePorts", "networks", "healthChecks", "ipAddress")
	node.Get("container").CheckSpelling("portMappings")
	node.Get("container", "docker").CheckSpelling("portMappings", "network")

	a := &app{AppDraft: c.addApp(node, group, readNetwork(c.Draft, node)), node: node, requiresPorts: node.Value("requirePorts").Bool(false)}
	c.apps = append(c.apps, a)
	a.Roles = node.Get("acceptedResourceRoles").Texts()
	a.Overlap = overlap(node.Get("instances"), node.Get("upgradeStrategy"), node.Get("container", "volumes").Items())
	if a.Network == manifest.Host {
		a.readDefinitions()
	} else {
		a.readMappings()
	}
	for _, p := range a.ports {
		if p.back.Write == nil && p.back.Host == 0 && !p.back.Private {
			c.open.add("host", a, p)
		}
	}
	a.readBalancerLabels()
	a.readChecks()
}

// add adds a port, with a service port of some number in front of it.
func (a *app) add(back *manifest.Port, servicePort int, writeServicePort func(int), whyOpen string) {
	a.AddPort(back)
	a.ports = append(a.ports, port{back: back, whyOpen: whyOpen, front: &manifest.ServicePort{
		At: back.At, Number: servicePort, Protocols: back.Protocols, Target: manifest.Target{Port: back}, Write: writeServicePort,
	}})
}

// noteDefaultPort says that an app gets a port that its text does not show.
func (a *app) noteDefaultPort(list string) {
	a.Notef(a.node.At(), "%s lists no ports, so Marathon gives it one; if it needs none, write %q: []", a.Name, list)
}
