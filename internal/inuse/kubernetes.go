package inuse

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/kubernetes"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// kubernetesObject is the part of a Service or a Pod that bears on its ports. The
// manifest reader gets only this, one object at a time, so that neither the size
// of a cluster nor a mistake in some probe or selector stops it.
type kubernetesObject struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec struct {
		Type                          string          `json:"type,omitempty"`
		Ports                         json.RawMessage `json:"ports,omitempty"`
		ExternalTrafficPolicy         string          `json:"externalTrafficPolicy,omitempty"`
		HealthCheckNodePort           int             `json:"healthCheckNodePort,omitempty"`
		AllocateLoadBalancerNodePorts *bool           `json:"allocateLoadBalancerNodePorts,omitempty"`

		NodeName       string      `json:"nodeName,omitempty"`
		HostNetwork    bool        `json:"hostNetwork,omitempty"`
		Containers     []container `json:"containers,omitempty"`
		InitContainers []container `json:"initContainers,omitempty"`
	} `json:"spec"`
	Status struct {
		Phase   string                `json:"phase,omitempty"`
		HostIP  string                `json:"hostIP,omitempty"`
		HostIPs []struct{ IP string } `json:"hostIPs,omitempty"`
	} `json:"status"`
}

type container struct {
	RestartPolicy string          `json:"restartPolicy,omitempty"`
	Ports         json.RawMessage `json:"ports,omitempty"`
}

func readKubernetes(root kubernetesObject, items []kubernetesObject) ([]Sighting, error) {
	// The items of a list from the API itself, such as a ServiceList, name no kind.
	itemKind, isList := strings.CutSuffix(root.Kind, "List")
	if !isList {
		items = []kubernetesObject{root}
	}
	if len(items) == 0 {
		return nil, errNothing // kubectl prints an empty list when it is forbidden, or the server is down.
	}
	return readEach(items, func(object kubernetesObject) ([]Sighting, error) {
		object.Kind = cmp.Or(object.Kind, itemKind)
		if object.Kind != "Service" && object.Kind != "Pod" {
			return nil, fmt.Errorf("has a Kubernetes %s, and only Services and Pods show what is in use; %s", problem.Quote(object.Kind), formats)
		}
		return object.sightings()
	})
}

func (o kubernetesObject) sightings() ([]Sighting, error) {
	by := o.Kind + " " + o.Metadata.Namespace + "/" + o.Metadata.Name
	names := []string{o.Spec.NodeName, o.Status.HostIP}
	for _, address := range o.Status.HostIPs {
		names = append(names, address.IP)
	}
	o.Metadata.Name = "object" // Its own may be too long for an app's.
	text, _ := json.Marshal(o) // It has just been decoded.
	m, err := kubernetes.Reader().Read(string(text))
	if err != nil {
		return nil, fmt.Errorf("has %s, which cannot be read: %w", by, err)
	}
	return append(hostPorts(m, by, Host(names...)), sharedPorts(m, by)...), nil
}
