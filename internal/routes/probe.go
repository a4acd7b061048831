package routes

import (
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Probe is a health check.
type Probe struct {
	// Port is nil for the backend's own port. A route's probe has nil only where those differ.
	Port *int   `json:"port,omitzero"`
	Type string `json:"type,omitzero"`
	// Path is empty in a route's probe, unless Type is http or https.
	Path string `json:"path,omitzero"`
}

// parseProbe returns a backend's probe with its defaults filled in.
func parseProbe(problems *problem.List, at problem.Path, backend Backend) maybe.Of[*Probe] {
	given := backend.Probe.Value
	if given == nil {
		return backend.Probe
	}
	probe := Probe{Port: given.Port, Type: given.Type}
	if probe.Port == nil {
		probe.Port = &backend.Port.Value
	} else if !ports.One(*probe.Port).Valid() {
		problems.Errorf(at, "Invalid port", "Its port is %d. Give a number from 1 to %d.", *probe.Port, ports.Max)
	}
	if strings.TrimSpace(probe.Type) == "" && given.Path != "" {
		probe.Type = "http"
	}
	probe.Type = input.Keyword(problems, at.Key("type"), maybe.Known(probe.Type), "tcp", "http", "https", "grpc").Value
	if probe.Type == "http" || probe.Type == "https" {
		probe.Path = "/" + strings.TrimPrefix(given.Path, "/")
	}
	return maybe.UnknownIf(backend.Port.Unknown, &probe)
}

// sharedProbe returns the probe that all backends have, or nil. Probes that
// differ only in being on each backend's own port count as one.
func sharedProbe(backends []Backend) maybe.Of[*Probe] {
	var first *Probe
	unknown, onOnePort, onOwnPorts := false, true, true
	for _, backend := range backends {
		probe := backend.Probe.Value
		if backend.Probe.Unknown {
			unknown = true
			continue
		}
		if first == nil {
			first = probe
		}
		if probe == nil || probe.Type != first.Type || probe.Path != first.Path {
			return maybe.Known[*Probe](nil)
		}
		onOnePort = onOnePort && *probe.Port == *first.Port
		onOwnPorts = onOwnPorts && *probe.Port == backend.Port.Value
	}
	switch {
	case onOnePort:
		return maybe.UnknownIf(unknown, first)
	case onOwnPorts:
		return maybe.UnknownIf(unknown, &Probe{Type: first.Type, Path: first.Path})
	}
	return maybe.Known[*Probe](nil)
}
