package kubernetes

import (
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// readProbes reads the probes of a container, whose own ports they may name.
// In a pod of several containers, each check's name begins with its container's.
func (w *workload) readProbes(container *document.Node, declared map[string]*manifest.Port, prefixed bool) {
	for _, name := range []string{"readiness", "liveness", "startup"} {
		action, kind := readAction(container.Get(name + "Probe"))
		if !action.Exists() {
			continue
		}
		if prefixed {
			name = container.Value("name").String() + "-" + name
		}
		if host := action.Value("host"); !host.Omitted() {
			w.draft.Notef(host.At, "the %s probe of %s is left out, because it asks for the host %q", name, w.Name, host)
			continue
		}
		target := readReference(action.Value("port"))
		switch {
		case target.Number != 0:
			target = w.Inside(target.Number)
		case target.Name != "" && declared[target.Name] != nil:
			target.Port = declared[target.Name]
		default:
			w.draft.Errorf(action.At(), "this probe needs port %q, which its container does not declare; give a number, or the name of one of its ports", action.Value("port"))
		}
		w.AddCheck(&manifest.Check{At: action.At(), Name: name, Type: kind, Target: target, Path: action.Value("path").String()})
	}
}

// readAction returns the part of a probe that holds its port. An exec probe has none.
func readAction(probe *document.Node) (*document.Node, manifest.CheckType) {
	probe.CheckSpelling("httpGet", "tcpSocket", "grpc")
	if action := probe.Get("httpGet"); action.Exists() {
		return action, source.Keyword(action.Value("scheme"), manifest.HTTPCheck, manifest.HTTPSCheck)
	}
	if action := probe.Get("grpc"); action.Exists() {
		return action, manifest.GRPCCheck
	}
	return probe.Get("tcpSocket"), manifest.TCPCheck
}
