package manifest

import (
	"cmp"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// AppDraft is an app being read.
type AppDraft struct {
	*Draft
	Name    string
	Network Network
	Labels  map[string]string
	Roles   []string
	// Overlap tells why two instances can run at once, if they can.
	Overlap string

	at                          int
	ports                       []*Port
	checks                      []*Check
	byContainerPort, byHostPort map[int]*Port
}

// Port is one port of an app.
type Port struct {
	At int
	// Name is empty for an unnamed port, which is keyed by Number, or by its
	// index if that is 0 too.
	Name   string
	Number int
	// Container is 0 where it is the host port, and Host is 0 for any free port.
	Container, Host int
	// Private is set for a port that takes no host port.
	Private bool
	// Inner is set where Write sets the container port, and the host binds nothing.
	Inner     bool
	Protocols ports.Protocols
	// Interface names the one address or network of the host that it binds. It is empty for all.
	Interface string
	// Sidecar is set behind a mesh proxy. Proxy is the app's port on which that
	// proxy listens, if the manifest declares one.
	Sidecar bool
	Proxy   *Port
	// Write sets the host port.
	Write Writer

	key string
}

// AddPort adds a port.
func (a *AppDraft) AddPort(port *Port) {
	a.ports = append(a.ports, port)
	if port.Protocols&ports.TCP == 0 {
		return
	}
	inside := cmp.Or(port.Container, port.Host)
	if a.byContainerPort[inside] == nil {
		a.byContainerPort[inside] = port
	}
	if a.byHostPort[port.Host] == nil {
		a.byHostPort[port.Host] = port
	}
}

// Inside returns the target that a TCP port number means inside the app.
func (a *AppDraft) Inside(number int) Target { return targetOf(a.byContainerPort[number], number) }

// Outside returns the target that a TCP port number means to a caller on the
// host: a host port if there is one of that number, or else a port inside.
func (a *AppDraft) Outside(number int) Target {
	return targetOf(cmp.Or(a.byHostPort[number], a.byContainerPort[number]), number)
}

// targetOf drops the number of a declared port, so that all targets of one port are equal.
func targetOf(declared *Port, number int) Target {
	if declared != nil {
		return Target{Port: declared}
	}
	return Target{Number: number}
}

// Reaches reports whether a caller outside the app can reach a target over TCP,
// either directly or through the mesh.
func (a *AppDraft) Reaches(target Target, throughMesh bool) bool {
	port := cmp.Or(target.Port, &Port{Private: true, Protocols: ports.TCP})
	return port.Protocols&ports.TCP != 0 && (topology.Reachable(a.Network, !port.Private) || port.Sidecar && throughMesh)
}

func (a *AppDraft) arguments(apps *owners) App {
	a.assignKeys()
	app := App{Network: a.Network, Labels: a.Labels, Roles: a.Roles, Ports: map[string]Settings{}, Checks: map[string]Settings{}}
	if len(app.Roles) == 0 {
		app.Roles = []string{"*"}
	}
	var pinned []string
	for _, port := range a.ports {
		app.Ports[port.key] = port.settings()
		apps.places = append(apps.places, place{owner: a.Name, key: port.key, at: port.At, fixed: port.Host, pooled: !port.Private, write: port.Write})
		app.Pooled = app.Pooled || !port.Private || port.Sidecar
		if !port.Private && !port.Inner && port.Host == 0 && port.Write != nil {
			pinned = append(pinned, port.key)
		}
	}
	for _, check := range a.checks {
		app.Checks[check.key] = check.settings()
	}
	if a.Overlap != "" && len(pinned) > 0 {
		a.Notef(a.at, "pinning the host port of %s limits %s to one instance on each host, and %s; keep enough hosts, or leave its ports to the scheduler",
			problem.JoinQuoted(pinned), a.Name, a.Overlap)
	}
	return app
}

func (p *Port) settings() Settings {
	settings := Settings{"host_port": strconv.Itoa(p.Host), "protocol": p.Protocols.String()}
	if p.Private {
		settings["host_port"] = "none"
	}
	if p.Container != 0 {
		settings["container_port"] = strconv.Itoa(p.Container)
	}
	if p.Sidecar {
		settings["sidecar"] = "true"
	}
	return settings
}
