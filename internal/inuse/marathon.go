package inuse

import (
	"encoding/json"
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/marathon"
)

// marathonApp is what a reply adds to an app's definition. Tasks is nil unless
// the request embedded them.
type marathonApp struct {
	ID    string `json:"id"`
	Tasks []struct {
		Host  string `json:"host"`
		Ports []int  `json:"ports"`
	} `json:"tasks"`
}

// marathonGroup is a group, or a list of apps.
type marathonGroup struct {
	Apps   []json.RawMessage `json:"apps"`
	Pods   []json.RawMessage `json:"pods"`
	Groups []marathonGroup   `json:"groups"`
}

// appendMembers appends the apps and pods of a group, at any depth.
func (g marathonGroup) appendMembers(members []json.RawMessage) []json.RawMessage {
	members = append(append(members, g.Apps...), g.Pods...)
	for _, inner := range g.Groups {
		members = inner.appendMembers(members)
	}
	return members
}

// readMarathon reads one app or pod at a time, since a whole reply may be too large for the manifest reader.
func readMarathon(members []json.RawMessage) ([]Sighting, error) {
	if len(members) == 0 {
		return nil, errNothing
	}
	return readEach(members, func(text json.RawMessage) ([]Sighting, error) {
		var app marathonApp
		if err := json.Unmarshal(text, &app); err != nil {
			return nil, brokenReply(err)
		}
		return app.sightings(text)
	})
}

func (a marathonApp) sightings(definition []byte) ([]Sighting, error) {
	by := "Marathon app " + a.ID
	m, err := marathon.Reader().Read(string(definition))
	if err != nil {
		return nil, fmt.Errorf("has %s, which cannot be read: %w", by, err)
	}
	sightings := sharedPorts(m, by)
	if a.Tasks == nil {
		return append(sightings, hostPorts(m, by, nil)...), nil
	}
	for _, task := range a.Tasks {
		for _, number := range task.Ports {
			sightings = append(sightings, Sighting{Port: number, Use: allocator.Use{Addresses: Host(task.Host)}, By: by})
		}
	}
	return sightings, nil
}
