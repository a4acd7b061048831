package inuse

import (
	"errors"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

const nomadCommand = `nomad operator api '/v1/allocations?namespace=*&resources=true'`

// nomadAllocation has the numbers that the scheduler chose, which no job shows.
type nomadAllocation struct {
	Name, Namespace, NodeName, ClientStatus string
	AllocatedResources                      *struct {
		Shared struct {
			Ports    []nomadPort
			Networks []nomadNetwork
		}
		// Tasks have networks of their own in jobs of the form before Nomad 0.12.
		Tasks map[string]struct{ Networks []nomadNetwork }
	}
}

type nomadNetwork struct {
	IP                          string
	ReservedPorts, DynamicPorts []nomadPort
}

type nomadPort struct {
	Value  int
	HostIP string
}

func (a nomadAllocation) sightings() ([]Sighting, error) {
	switch {
	case slices.Contains([]string{"complete", "failed", "lost"}, a.ClientStatus):
		return nil, nil
	case a.AllocatedResources == nil:
		return nil, errors.New("lists Nomad's allocations without their ports; give the output of:\n  " + nomadCommand)
	}
	var sightings []Sighting
	for _, port := range a.ports() {
		use := allocator.Use{Addresses: Host(a.NodeName, port.HostIP)}
		sightings = append(sightings, Sighting{Port: port.Value, Use: use, By: "Nomad allocation " + a.Namespace + "/" + a.Name})
	}
	return sightings, nil
}

func (a nomadAllocation) ports() []nomadPort {
	shared, tasks := a.AllocatedResources.Shared, a.AllocatedResources.Tasks
	all := slices.Clone(shared.Ports)
	var networks []nomadNetwork
	if len(all) == 0 { // Otherwise the networks repeat the ports.
		networks = slices.Clone(shared.Networks)
	}
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		networks = append(networks, tasks[name].Networks...)
	}
	for _, network := range networks {
		for _, port := range slices.Concat(network.ReservedPorts, network.DynamicPorts) {
			all = append(all, nomadPort{port.Value, network.IP})
		}
	}
	return all
}
