package marathon

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// app is a Marathon app being read.
type app struct {
	*manifest.AppDraft
	draft *manifest.Draft
	node  *document.Node
	// ports are in the manifest's order, by which labels and checks refer to them.
	ports []port
}

// port is a port of an app, and the service port in front of it.
type port struct {
	back  *manifest.Port
	front *manifest.ServicePort
	// whyOpen tells why Marathon will choose one of the two numbers itself, if
	// one has no Write.
	whyOpen string
}

func readApp(draft *manifest.Draft, node *document.Node, group string) {
	node.CheckSpelling("portDefinitions", "ports", "requirePorts", "networks", "healthChecks", "ipAddress")
	node.Get("container").CheckSpelling("portMappings")
	node.Get("container", "docker").CheckSpelling("portMappings", "network")

	a := &app{AppDraft: addApp(draft, node, group, readNetwork(draft, node)), draft: draft, node: node}
	a.Roles, a.Replicated = texts(node.Get("acceptedResourceRoles")), several(node.Get("instances"))
	if a.Network == manifest.Host {
		a.readDefinitions()
	} else {
		a.readMappings()
	}
	a.readBalancerLabels()
	a.readChecks()
	a.addService()
}

// add adds a port, with a service port of some number in front of it.
func (a *app) add(back *manifest.Port, servicePort int, writeServicePort func(int), whyOpen string) {
	a.AddPort(back)
	a.ports = append(a.ports, port{back: back, whyOpen: whyOpen, front: &manifest.ServicePort{
		At: back.At, Number: servicePort, Protocols: back.Protocols, Target: manifest.Target{Port: back}, Write: writeServicePort,
	}})
}

var balancerLabel = regexp.MustCompile(`^HAPROXY_(\d+)_PORT$`)

// readBalancerLabels lets Marathon-LB's labels replace service ports.
func (a *app) readBalancerLabels() {
	for _, label := range a.node.Get("labels").Fields() {
		match := balancerLabel.FindStringSubmatch(label.Key())
		if match == nil || label.Scalar().Port() == 0 {
			continue
		}
		index, err := strconv.Atoi(match[1])
		if err != nil || index >= len(a.ports) {
			a.draft.Notef(label.At(), "%s is left out, because %s has %s", label.Key(), a.Name, problem.Count(len(a.ports), "port"))
			continue
		}
		front, pinned := a.ports[index].front, label.Scalar().Port()
		writeServicePort := front.Write
		if front.Number != 0 && front.Number != pinned {
			a.draft.Notef(label.At(), "%s puts port %d in front of %s, in place of service port %d", label.Key(), pinned, a.Name, front.Number)
			writeServicePort = nil
		}
		front.Number = pinned
		front.Write = func(number int) {
			if number != pinned {
				label.Replace(fmt.Sprintf(`"%d"`, number))
			}
			if writeServicePort != nil {
				writeServicePort(number)
			}
		}
	}
}

func (a *app) addService() {
	if len(a.ports) == 0 {
		return
	}
	service := a.draft.AddService(a.node.At(), a.Name)
	service.Apps, service.Labels, service.Pooled = []*manifest.AppDraft{a.AppDraft}, a.Labels, true
	for _, p := range a.ports {
		service.Ports = append(service.Ports, p.front)
		if p.back.Write == nil && p.back.Host == 0 && !p.back.Private {
			a.draft.Notef(p.back.At, "a host port of %s cannot be written, so Marathon will choose it: %s", a.Name, p.whyOpen)
		}
		if p.front.Write == nil && p.front.Number == 0 {
			a.draft.Notef(p.back.At, "a service port of %s cannot be written, so Marathon will choose it: %s", a.Name, p.whyOpen)
		}
	}
}

// noteVirtualAddresses notes the DC/OS virtual addresses among a port's labels.
func noteVirtualAddresses(draft *manifest.Draft, port *document.Node) {
	for _, label := range port.Get("labels").Fields() {
		if strings.HasPrefix(label.Key(), "VIP_") {
			draft.Notef(label.At(), "the virtual address %s is left out, because its port belongs to no pool", problem.Quote(label.Scalar().Text))
		}
	}
}
