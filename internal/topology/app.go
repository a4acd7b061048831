package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// AppConfig is an app's arguments.
type AppConfig struct {
	OwnerConfig
	Network   maybe.String `json:"network"`
	Ports     Entries      `json:"ports"`
	Checks    Entries      `json:"checks"`
	Addresses Addresses    `json:"addresses"`
}

// App is a checked AppConfig.
type App struct {
	config  AppConfig
	network maybe.Of[Network]
	// ports includes those that sidecars add.
	ports map[string]appPort
	// proxyPorts names the ports on which a sidecar listens.
	proxyPorts []string
	checks     []check
	// namesUnknown says that the app may turn out to have other ports.
	namesUnknown bool
}

// ParseApp checks an app's arguments and fills in their defaults.
func ParseApp(config AppConfig) (*App, problem.List) {
	var problems problem.List
	config.check(&problems)
	checkAddresses(&problems, problem.Path{"addresses"}, config.Addresses)
	app := &App{
		config:       config,
		network:      parseNetwork(&problems, problem.Path{"network"}, config.Network),
		ports:        map[string]appPort{},
		namesUnknown: config.Ports.Unknown,
	}
	for entry := range eachEntry(&problems, "ports", config.Ports, appPortKeys) {
		app.ports[entry.name] = parseAppPort(entry, app.network)
		app.namesUnknown = app.namesUnknown || entry.values.Unknown // It may turn out null.
	}
	declared := maybe.UnknownIf(app.namesUnknown, config.Ports.Value)
	for entry := range eachEntry(&problems, "checks", config.Checks, checkKeys) {
		app.checks = append(app.checks, parseCheck(entry, declared))
	}
	if problems.Failed() {
		return nil, problems
	}
	app.addSidecarPorts(&problems)
	app.checkVariableNames(&problems)
	app.checkFollows(&problems)
	if !problems.Failed() {
		app.checkPoolless(&problems)
	}
	return app, problems
}

// checkFollows refuses a host port that follows a port which has none.
func (a *App) checkFollows(problems *problem.List) {
	for _, name := range sortedKeys(a.ports) {
		port := a.ports[name]
		leaderName := port.shape.Follows.Value
		switch leader, exists := a.ports[leaderName]; {
		case leaderName == "":
		case !exists && !a.namesUnknown:
			refuseMissingLeader(problems, port.at, leaderName, a.ports)
		case leader.exposure == private && port.exposure == published:
			problems.Errorf(port.at.Key("follows"), "Port follows a private port",
				"follows places one host port by another, and %q has no host port. Give it one with host_port = 0, or give %s a container_port in place of follows.",
				leaderName, port.at)
		}
	}
}

func (a *App) checkPoolless(problems *problem.List) {
	if !a.config.poolless() {
		return
	}
	var dynamic []string
	for _, name := range sortedKeys(a.ports) {
		if port := a.ports[name]; !port.private() && maybe.Is(port.host, 0) && maybe.Is(port.shape.Follows, "") {
			dynamic = append(dynamic, name)
		}
	}
	if len(dynamic) > 0 {
		problems.Errorf(problem.Path{"ports"}, "App needs a pool",
			`The app has no pool to draw a host port from for %s. Set pool, or give each a host_port: a number, or "none".`, problem.JoinQuoted(dynamic))
	}
}

// Request returns the host ports that the app needs.
func (a *App) Request() allocator.Request {
	request := a.config.request("app")
	request.WantsUnknown = a.namesUnknown
	request.PinKey = "host_port"
	request.Addresses = hostAddresses(a.network, a.config.Addresses)
	var inside ports.Set
	for _, port := range a.ports {
		if port.container.Value != 0 {
			inside.Add(ports.Block{Start: port.container.Value, Size: max(port.size.Value, port.maxSize.Value, 1)})
		}
	}
	for _, name := range sortedKeys(a.ports) {
		port := a.ports[name]
		if port.private() {
			continue
		}
		want := allocator.Want{
			Name: name, At: port.at, Number: port.host, Size: port.ownedSize(), Protocols: port.protocols.Value,
			Shape: port.shape, Keys: appKeys(a.config.Ports, name),
		}
		if port.exposure != published && want.Follows.Value != "" {
			want.Follows = maybe.Unknown[string]() // If it turns out private, it follows nothing.
		}
		if port.container.Value == 0 {
			// The host port is also used inside, beside the other container ports.
			want.Avoid = inside
		}
		request.Wants = append(request.Wants, want)
	}
	awaitAbsentLeaders(request.Wants)
	return request
}
