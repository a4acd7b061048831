package manifest

import (
	"cmp"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// AppDraft is an app being read.
type AppDraft struct {
	Name    string
	Network Network
	Labels  map[string]string
	Roles   []string
	// Replicated tells that several instances run, so that a pinned host port matters.
	Replicated bool

	file                        *source.File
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
	Private   bool
	Protocols ports.Protocols
	// Sidecar is set behind a mesh proxy. Proxy is the app's port on which that
	// proxy listens, if the manifest declares one.
	Sidecar bool
	Proxy   *Port
	// Write puts a host port in the text. It is nil if the text has no place for one.
	Write func(number int)

	key string
}

// AddPort adds a port.
func (a *AppDraft) AddPort(port *Port) {
	a.ports = append(a.ports, port)
	if port.Protocols&ports.TCP == 0 {
		return
	}
	if inside := cmp.Or(port.Container, port.Host); a.byContainerPort[inside] == nil {
		a.byContainerPort[inside] = port
	}
	if a.byHostPort[port.Host] == nil {
		a.byHostPort[port.Host] = port
	}
}

// Inside returns the target that a TCP port number means inside the app.
func (a *AppDraft) Inside(number int) Target {
	return Target{Port: a.byContainerPort[number], Number: number}
}

// Outside returns the target that a TCP port number means to a caller on the
// host: a host port if there is one of that number, or else a port inside.
func (a *AppDraft) Outside(number int) Target {
	return Target{Port: cmp.Or(a.byHostPort[number], a.byContainerPort[number]), Number: number}
}

// Reaches reports whether a caller outside the app can reach a target over TCP,
// either directly or through the mesh.
func (a *AppDraft) Reaches(target Target, throughMesh bool) bool {
	if port := target.Port; port != nil {
		return port.Protocols&ports.TCP != 0 && (a.Network != Bridge || !port.Private || port.Sidecar && throughMesh)
	}
	return a.Network != Bridge
}

func (a *AppDraft) arguments() App {
	a.dropUnreachableChecks()
	a.assignKeys()
	app := App{
		Network: a.Network, Labels: orEmpty(a.Labels), Roles: a.Roles,
		Ports: make(map[string]Settings, len(a.ports)), Checks: make(map[string]Settings, len(a.checks)),
	}
	if len(app.Roles) == 0 {
		app.Roles = []string{"*"}
	}
	var pinned []string
	for _, port := range a.ports {
		app.Ports[port.key] = port.settings()
		app.Pooled = app.Pooled || !port.Private || port.Sidecar
		if !port.Private && (port.Host != 0 || port.Write != nil) {
			pinned = append(pinned, port.key)
		}
	}
	for _, check := range a.checks {
		app.Checks[check.key] = check.settings()
	}
	if a.Replicated && len(pinned) > 0 {
		a.file.Notef(a.at, "%s runs several instances, and pinning the host port of %s limits it to one instance on each host",
			a.Name, problem.JoinQuoted(pinned))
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

func orEmpty(labels map[string]string) map[string]string {
	if labels == nil {
		return map[string]string{}
	}
	return labels
}
