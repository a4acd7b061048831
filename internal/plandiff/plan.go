package plandiff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

const advice = "save a plan and give its JSON:\n  terraform plan -out=plan\n  terraform show -json plan | portplan diff"

// plan is the part of the JSON output format that bears on ports.
type plan struct {
	FormatVersion json.Number `json:"format_version"`
	// PlannedValues is in every plan, and in no state.
	PlannedValues   *struct{}        `json:"planned_values"`
	Errored         bool             `json:"errored"`
	ResourceChanges []resourceChange `json:"resource_changes"`
	ResourceDrift   []resourceChange `json:"resource_drift"`
}

type resourceChange struct {
	Address string `json:"address"`
	Deposed string `json:"deposed"`
	Mode    string `json:"mode"`
	Type    string `json:"type"`
	Change  struct {
		Actions         []string        `json:"actions"`
		Before          json.RawMessage `json:"before"`
		After           json.RawMessage `json:"after"`
		AfterUnknown    json.RawMessage `json:"after_unknown"`
		BeforeSensitive json.RawMessage `json:"before_sensitive"`
		AfterSensitive  json.RawMessage `json:"after_sensitive"`
	} `json:"change"`
}

// read returns the owners of ports as they are in state, and as the plan leaves them.
func read(text []byte) (before, after []*Resource, err error) {
	p, err := decode(text)
	if err != nil {
		return nil, nil, err
	}
	// A change starts from the refreshed state. That lacks a resource whose claim was
	// released, though its clients still use the numbers that it was applied with.
	applied := map[[2]string]resourceChange{}
	for _, drift := range p.ResourceDrift {
		applied[[2]string{drift.Address, drift.Deposed}] = drift
	}
	for _, change := range p.ResourceChanges {
		if change.Mode != "managed" || !strings.HasPrefix(change.Type, "portplan_") || change.Type == pool {
			continue
		}
		prior, drifted := applied[[2]string{change.Address, change.Deposed}]
		if !drifted {
			prior = change
		}
		old, oldErr := change.resource(prior.Change.Before, nil, prior.Change.BeforeSensitive)
		planned, plannedErr := change.resource(change.Change.After, change.Change.AfterUnknown, change.Change.AfterSensitive)
		if err := cmp.Or(oldErr, plannedErr); err != nil {
			return nil, nil, fmt.Errorf("has a resource that cannot be read, %s: %w", change.Address, err)
		}
		if old != nil && !slices.Contains(change.Change.Actions, "forget") { // A forgotten resource keeps its claim.
			before = append(before, old)
		}
		if planned != nil {
			after = append(after, planned)
		}
	}
	dropInherited(before)
	return before, after, nil
}

func decode(text []byte) (plan, error) {
	var p plan
	err := json.Unmarshal(text, &p)
	version, _ := p.FormatVersion.Float64()
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return p, errors.New("is empty; check that terraform show -json succeeded")
	case bytes.HasPrefix(text, []byte("PK")):
		return p, errors.New("is a saved plan, which only Terraform can read; pipe it through terraform show -json")
	case err != nil:
		return p, fmt.Errorf("is not the JSON of one whole plan (%w); %s", err, advice)
	case p.PlannedValues == nil:
		return p, errors.New("is JSON, but no plan: without a plan's file, terraform show prints the state; " + advice)
	case version >= 2:
		return p, fmt.Errorf("has plan format %s, and this release reads format 1; upgrade portplan", problem.Quote(p.FormatVersion.String()))
	case p.Errored:
		return p, errors.New("is a plan that failed, so it may lack some changes; mend its errors and plan again")
	}
	return p, nil
}

// dropInherited takes from each deposed object the numbers that its replacement already has.
func dropInherited(resources []*Resource) {
	type number struct {
		address string
		start   int
	}
	current := map[number]bool{}
	for _, r := range resources {
		for _, port := range r.ports {
			if r.deposed == "" {
				current[number{r.Address, port.Block.Start}] = true
			}
		}
	}
	for _, r := range resources {
		if r.deposed != "" {
			r.ports = slices.DeleteFunc(r.ports, func(port *Port) bool { return current[number{r.Address, port.Block.Start}] })
		}
	}
}
