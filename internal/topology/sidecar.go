package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// addSidecarPorts adds a port for each proxy and each exposed check, unless
// the user declared it.
func (a *App) addSidecarPorts(problems *problem.List) {
	meshed := false
	for _, name := range sortedKeys(a.ports) {
		port := a.ports[name]
		a.namesUnknown = a.namesUnknown || port.sidecar.Unknown
		if port.sidecar.Value {
			meshed = true
			a.addSidecarPort(problems, name+proxySuffix, port.at.Key("sidecar"))
		}
	}
	if !meshed {
		return
	}
	a.namesUnknown = a.namesUnknown || a.config.Checks.Unknown
	for _, check := range a.checks {
		name := check.name + checkSuffix
		declared, isDeclared := a.ports[name]
		switch {
		case check.expose.Unknown:
			a.namesUnknown = a.namesUnknown || !isDeclared
		case check.expose.Value:
			a.addSidecarPort(problems, name, check.at.Key("expose"))
		case isDeclared: // Services tell these ports from the app's own by name alone.
			problems.Errorf(declared.at, "Port name is reserved",
				"In an app with a sidecar, %q is the port that exposes check %q. Set expose = true on that check, or rename the port.", name, check.name)
		}
	}
}

func (a *App) addSidecarPort(problems *problem.List, name string, cause problem.Path) {
	a.proxyPorts = append(a.proxyPorts, name)
	port, declared := a.ports[name]
	if !declared {
		a.ports[name] = impliedPort(cause)
		return
	}
	unreachable := port.bind.Value == bindLoopback || port.exposure == private && maybe.Is(a.network, Bridge)
	if unreachable || port.sidecar.Value || port.isBlock() || port.protocols.Value&^ports.TCP != 0 {
		problems.Errorf(port.at, "Sidecar port cannot be reached",
			"%s is where the proxy listens for %s, so it must be a single TCP port that is open to the network. "+
				"Give it only a host_port and a container_port.", port.at, cause)
	}
}

// checkProxyNumbers refuses a proxy that would listen where something else in
// the app does: they share one network namespace.
func (a *App) checkProxyNumbers(problems *problem.List, app *portLookup) {
	for _, name := range a.proxyPorts {
		number := app.named(name).ContainerPort.Value
		for _, other := range app.numbers().names(number) {
			if other != name && app.named(other).protocols().Value&ports.TCP != 0 {
				problems.Errorf(a.ports[name].at, "Port asked for twice",
					"The sidecar's port %q and port %q both listen on %d inside the app. Give one of them another container_port.", name, other, number)
				return
			}
		}
	}
}
