package topology

import (
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// appPortKeys are the keys of an entry in an app's ports.
var appPortKeys = append([]string{"container_port", "host_port", "size", "max_size", "protocol", "bind", "sidecar"}, shapeKeys...)

// exposure says whether a port takes a host port.
type exposure int

const (
	published exposure = iota
	private
	// probablyPublished and probablyPrivate take an unknown container_port or
	// host_port to be a number, though it could turn out null or "none".
	probablyPublished
	probablyPrivate
	undetermined
)

// appPort is a port of an app, before it has numbers.
type appPort struct {
	at problem.Path
	// container is 0 where it equals the host port, and host where any will do.
	container, host maybe.Int
	size            maybe.Int
	// maxSize is 0 if it is omitted.
	maxSize   maybe.Int
	protocols maybe.Of[ports.Protocols]
	bind      maybe.String
	sidecar   maybe.Bool
	exposure  exposure
	// shape places the host port, and means nothing without one.
	shape allocator.Shape
}

func (p appPort) private() bool { return p.exposure == private || p.exposure == probablyPrivate }

func (p appPort) ownedSize() maybe.Int { return ownedSize(p.size, p.maxSize) }

func (p appPort) isBlock() bool { return p.size.Value > 1 || p.maxSize.Value > 1 }

// impliedPort is a port that a sidecar adds and the user did not declare.
func impliedPort(at problem.Path) appPort {
	return appPort{at: at, size: maybe.Known(1), protocols: maybe.Known(ports.TCP), bind: maybe.Known(bindAll)}
}

func parseAppPort(entry fields, network maybe.Of[Network]) appPort {
	port := appPort{
		at:        entry.at,
		container: entry.port("container_port"),
		size:      entry.size(),
		maxSize:   entry.maxSize(),
		protocols: orTCP(entry.protocols()),
		bind:      input.Keyword(entry.problems, entry.at.Key("bind"), entry.text("bind"), bindAll, bindLoopback),
		sidecar:   entry.flag("sidecar"),
		shape:     parseShape(entry),
	}
	switch hostPort := entry.text("host_port"); {
	case strings.EqualFold(hostPort.Value, "none"):
		port.makePrivate(entry.problems, network)
	case maybe.Is(hostPort, ""):
		port.exposure = port.defaultExposure(network)
	default:
		port.host = entry.port("host_port")
		if hostPort.Unknown && !maybe.Is(port.container, 0) && !maybe.Is(network, Host) {
			port.exposure = probablyPublished
		}
	}
	if !port.private() && (network.Unknown || network.Value == Host) {
		port.shareHostNumber(entry.problems, network.Unknown)
	}
	if port.exposure == undetermined {
		port.host = maybe.Unknown[int]()
	}
	port.checkShape(entry.problems)
	return port
}

func (p *appPort) makePrivate(problems *problem.List, network maybe.Of[Network]) {
	p.exposure = private
	if maybe.Is(network, Host) {
		problems.Errorf(p.at.Key("host_port"), "Port cannot be private",
			`On a host network every port is a host port. Remove host_port = "none" from %s, or set bind = "loopback" to keep it off the network.`, p.at)
	} else if maybe.Is(p.container, 0) {
		problems.Errorf(p.at.Key("host_port"), "Port has no number",
			`%s has host_port = "none" and no container_port. Give it a container_port, or a host port to follow.`, p.at)
	}
}

// defaultExposure applies to an omitted host_port.
func (p appPort) defaultExposure(network maybe.Of[Network]) exposure {
	switch {
	case maybe.Is(p.container, 0), maybe.Is(network, Host):
		return published
	case network.Unknown:
		return undetermined
	case network.Value == Container, p.sidecar.Value, p.bind.Value == bindLoopback:
		if p.container.Unknown {
			return probablyPrivate
		}
		return private
	case p.sidecar.Unknown, p.bind.Unknown:
		return undetermined
	}
	return published
}

// shareHostNumber makes the two numbers one, as a host network does.
func (p *appPort) shareHostNumber(problems *problem.List, networkUnknown bool) {
	switch {
	case maybe.Is(p.container, 0):
	case networkUnknown:
		p.host.Unknown = p.host.Value == 0
	case p.host.Value == 0 && (!p.host.Unknown || !p.container.Unknown):
		p.host = p.container
	case p.container.Unknown:
		p.container = maybe.Known(0)
	case p.host != p.container:
		problems.Errorf(p.at.Key("host_port"), "Host network cannot map ports",
			`%s has container_port %d and host_port %d, but on a host network they are one number. Give only one, or set network = "bridge".`,
			p.at, p.container.Value, p.host.Value)
	}
}

func (p appPort) checkShape(problems *problem.List) {
	checkMaxSize(problems, p.at, p.size, p.maxSize)
	if block := (ports.Block{Start: p.container.Value, Size: p.ownedSize().Value}); block.Last() > ports.Max {
		allocator.RefuseOverrun(problems, p.at.Key("size"), p.at.String(), block)
	}
	if p.sidecar.Value && (p.isBlock() || p.protocols.Value&^ports.TCP != 0) {
		problems.Errorf(p.at.Key("sidecar"), "Sidecar cannot carry this port",
			"A sidecar proxies a single TCP port. Remove sidecar from %s, or its size, max_size and protocol.", p.at)
	}
}

// mapping fills in the port's numbers.
func (p appPort) mapping(host maybe.Int, role maybe.String) mapping {
	m := mapping{ContainerPort: p.container, Size: p.size, Protocol: protocolText(p.protocols), Bind: p.bind, Sidecar: p.sidecar.Value}
	switch p.exposure {
	case private:
	case probablyPrivate:
		m.HostPort.Unknown, m.Role.Unknown = true, true
	default:
		m.HostPort, m.Role = host, role
	}
	if maybe.Is(p.container, 0) {
		m.ContainerPort = host
	}
	return m
}
