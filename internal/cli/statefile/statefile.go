// Package statefile reads the portplan resources in a state of Terraform or OpenTofu.
package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

const (
	// stateFormat is what both programs have written since Terraform 0.12.
	stateFormat = 4
	// NewestSchema is the highest version of any resource's schema in this release.
	NewestSchema = 0

	advice = "give the output of terraform state pull, or of tofu state pull"
)

var kinds = map[string]ledger.Kind{
	"portplan_pool": ledger.Pool, "portplan_app": ledger.App, "portplan_service": ledger.Service, "portplan_port": ledger.PortKind,
}

// envelope is what tells a state from the files that are mistaken for one.
type envelope struct {
	Version       json.Number     `json:"version"`
	Lineage       string          `json:"lineage"`
	Resources     json.RawMessage `json:"resources"`
	EncryptedData string          `json:"encrypted_data"`
	FormatVersion string          `json:"format_version"`
	Backend       json.RawMessage `json:"backend"`
}

type resource struct {
	Module string `json:"module"`
	Mode   string `json:"mode"`
	Type   string `json:"type"`
	Name   string `json:"name"`
	// Instances includes tainted and deposed objects, which still have their ports.
	Instances []instance `json:"instances"`
}

type instance struct {
	// Key is the instance's count.index or each.key, which its deposed objects share.
	Key           json.RawMessage `json:"index_key"`
	Deposed       string          `json:"deposed"`
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"`
	Private       []byte          `json:"private"`
}

// Read returns each pool, and each app, service and port that has one, fully checked.
// An error's text follows the file's name in a sentence.
func Read(text []byte) ([]ledger.State, error) {
	resources, err := readResources(text)
	if err != nil {
		return nil, err
	}
	var states []ledger.State
	for _, r := range resources {
		kind, recorded := kinds[r.Type]
		if !recorded || r.Mode != "managed" {
			continue
		}
		found, err := r.states(kind)
		if err != nil {
			return nil, fmt.Errorf("has a resource that cannot be used, %s: %w", r.address(), err)
		}
		states = append(states, found...)
	}
	return states, nil
}

func (r resource) states(kind ledger.Kind) ([]ledger.State, error) {
	states := make([]ledger.State, len(r.Instances))
	deposed := map[string][]string{}
	for i, object := range r.Instances {
		var err error
		states[i], err = object.state(kind)
		if err != nil {
			return nil, err
		}
		if object.Deposed != "" && states[i].Token != "" {
			deposed[string(object.Key)] = append(deposed[string(object.Key)], states[i].Token)
		}
	}
	for i, object := range r.Instances {
		if object.Deposed == "" {
			states[i].Deposed = deposed[string(object.Key)]
		}
	}
	return slices.DeleteFunc(states, func(state ledger.State) bool { return state.Pool == "" }), nil
}

func readResources(text []byte) ([]resource, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("is empty; check that terraform state pull succeeds in that workspace")
	}
	var file envelope
	err := json.Unmarshal(text, &file)
	version, _ := file.Version.Int64()
	switch {
	case err != nil:
		return nil, fmt.Errorf("is not a whole state (%w); %s", err, advice)
	case file.EncryptedData != "":
		return nil, errors.New("is encrypted; give the output of tofu state pull, which decrypts it")
	case file.FormatVersion != "":
		return nil, errors.New("is from terraform show -json, which leaves out what a rebuild needs; " + advice)
	case file.Backend != nil:
		return nil, errors.New("holds a backend's settings, not its state; " + advice)
	case version > stateFormat && file.Lineage != "":
		return nil, fmt.Errorf("has state format %d, and this release reads format %d; upgrade portplan", version, stateFormat)
	case version != stateFormat || file.Resources == nil:
		return nil, errors.New("is not a state of Terraform 0.12 or later, or of OpenTofu; " + advice)
	}
	var resources []resource
	if err := json.Unmarshal(file.Resources, &resources); err != nil {
		return nil, fmt.Errorf("is a damaged state (%w); %s", err, advice)
	}
	return resources, nil
}

func (r resource) address() string {
	return strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
}

func (i instance) state(kind ledger.Kind) (ledger.State, error) {
	if i.SchemaVersion > NewestSchema {
		return ledger.State{}, errors.New("a later release of portplan wrote it; upgrade portplan")
	}
	var header struct {
		Name, Pool, Token string
		Revision          int
	}
	if err := json.Unmarshal(i.Attributes, &header); err != nil {
		return ledger.State{}, fmt.Errorf("its attributes cannot be read: %w", err)
	}
	if kind == ledger.Pool {
		header.Pool = header.Name
	} else if header.Pool == "" {
		return ledger.State{}, nil
	}
	var problems problem.List
	input.Name(&problems, nil, maybe.Known(header.Pool))
	input.NestedName(&problems, nil, maybe.Known(header.Name))
	if problems.Failed() {
		return ledger.State{}, errors.New(strings.TrimSuffix(problems[0].Detail, "."))
	}

	var attributes bytes.Buffer
	_ = json.Compact(&attributes, i.Attributes) // It has just been decoded.
	contents, err := topology.Contents(kind, attributes.Bytes())
	contents.Schema = i.SchemaVersion
	return ledger.State{
		Pool: header.Pool, Owner: ledger.Owner{Kind: kind, Name: header.Name},
		Token: header.Token, Revision: header.Revision, Private: i.Private,
		Contents: func() (ledger.Contents, error) { return contents, nil },
	}, err
}
