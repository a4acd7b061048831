package kubernetes

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// readProtocol returns the one protocol of a port.
func readProtocol(port *document.Node) ports.Protocols {
	protocol := source.Keyword(port.Value("protocol"), corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
	return source.Scalar{Text: string(protocol)}.Protocols()
}

// readReference reads a port's number or name. A name has a letter in it, so a
// number in quotes is a number.
func readReference(value source.Scalar) manifest.Target {
	if _, isNumber := value.Int(); isNumber || value.Omitted() {
		return manifest.Target{Number: value.Port()}
	}
	if !input.IsName(value.String(), "-_") {
		value.Refuse("the number or the name of a port")
	}
	return manifest.Target{Name: value.String()}
}
