package marathon

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

var portLabel = regexp.MustCompile(`^HAPROXY_(\d+)_PORT$`)

// writePortLabel gives Marathon-LB a front port, whatever the service port is.
func (a *app) writePortLabel(index, number int) {
	labels, key := a.node.Get("labels"), fmt.Sprintf("HAPROXY_%d_PORT", index)
	if !labels.IsObject() {
		a.newLabels = append(a.newLabels, fmt.Sprintf(`%q: "%d"`, key, number))
		a.AfterWriting(func() { a.node.Set("labels", "{ "+strings.Join(a.newLabels, ", ")+" }") })
	} else if labels.Value(key).Port() != number {
		labels.Set(key, fmt.Sprintf(`"%d"`, number))
	}
}

// readBalancerLabels lets Marathon-LB's labels replace service ports.
func (a *app) readBalancerLabels() {
	for _, label := range a.node.Get("labels").Fields() {
		a.balanced = a.balanced || strings.HasPrefix(label.Key(), "HAPROXY_")
		match := portLabel.FindStringSubmatch(label.Key())
		if match == nil || label.Scalar().Port() == 0 {
			continue
		}
		index, err := strconv.Atoi(match[1])
		if err != nil || index >= len(a.ports) {
			a.Notef(label.At(), "%s is left out, because %s has %s", label.Key(), a.Name, problem.Count(len(a.ports), "port"))
			continue
		}
		front, pinned := a.ports[index].front, label.Scalar().Port()
		if front.Number != 0 && front.Number != pinned {
			a.Notef(label.At(), "%s puts port %d in front of %s, but Marathon still reserves service port %d; exclude that from the pool", label.Key(), pinned, a.Name, front.Number)
			front.Write = nil
		}
		front.Number = pinned
		front.Write = front.Write.And(func(number int) { a.writePortLabel(index, number) })
	}
}

// addServices gives each app a service, as Marathon-LB sees them. The balancer itself has
// none, since its host ports are the others' service ports. A blue-green pair has one.
func (c *catalogue) addServices() {
	balanced := map[int]bool{}
	for _, a := range c.apps {
		for _, p := range a.ports {
			balanced[p.front.Number] = balanced[p.front.Number] || a.balanced && p.front.Number != 0
		}
	}
	deployments := map[string]*manifest.ServiceDraft{}
	for _, a := range c.apps {
		if len(a.ports) == 0 || a.isBalancer(balanced) {
			continue
		}
		group, frontPort := strings.TrimPrefix(a.Labels["HAPROXY_DEPLOYMENT_GROUP"], "/"), a.ports[0].front.Number
		deployment := fmt.Sprint(group, ":", frontPort)
		if service := deployments[deployment]; service != nil && group != "" && frontPort != 0 {
			a.join(service)
		} else {
			deployments[deployment] = c.addService(a)
		}
	}
}

// isBalancer tells Marathon-LB by its image, or by its binding the service port of an app that asks for it.
func (a *app) isBalancer(balanced map[int]bool) bool {
	return a.requiresPorts && (strings.Contains(a.node.Value("container", "docker", "image").Text, "marathon-lb") ||
		!a.balanced && slices.ContainsFunc(a.ports, func(p port) bool { return balanced[p.back.Host] }))
}

func (c *catalogue) addService(a *app) *manifest.ServiceDraft {
	service := c.AddService(a.node.At(), a.Name)
	service.Apps, service.Labels, service.Pooled = []*manifest.AppDraft{a.AppDraft}, a.Labels, true
	for _, p := range a.ports {
		service.Ports = append(service.Ports, p.front)
		if p.front.Write == nil && p.front.Number == 0 {
			c.open.add("service", a, p)
		}
	}
	return service
}

// join puts an app behind another's service. Marathon-LB pairs their ports by
// index and a service by key, so the app's ports take the other's keys.
func (a *app) join(service *manifest.ServiceDraft) {
	service.Apps = append(service.Apps, a.AppDraft)
	for i, p := range a.ports[:min(len(a.ports), len(service.Ports))] {
		shared := service.Ports[i]
		p.back.Name, p.back.Number = shared.Target.Port.Name, shared.Target.Port.Number
		if p.front.Number != 0 && p.front.Number == shared.Number && p.front.Write != nil {
			shared.Write = shared.Write.And(p.front.Write)
		}
	}
}
