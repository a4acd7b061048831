package topology

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Contents returns what an applied pool, app, service or port holds, given the
// JSON of its attributes as a state file or a claim's Detail has them.
func Contents(kind ledger.Kind, attributes []byte) (ledger.Contents, error) {
	var applied interface {
		contents() (ledger.Contents, error)
	}
	switch kind {
	case ledger.Pool:
		applied = &appliedPool{}
	case ledger.App:
		applied = &appliedApp{}
	case ledger.Service:
		applied = &appliedService{}
	case ledger.PortKind:
		applied = &appliedSinglePort{}
	default:
		return ledger.Contents{}, fmt.Errorf("%s is not a pool, an app, a service or a port", problem.Quote(string(kind)))
	}
	if err := json.Unmarshal(attributes, applied); err != nil {
		return ledger.Contents{}, fmt.Errorf("the attributes of the %s cannot be read: %w", kind, err)
	}
	contents, err := applied.contents()
	if err != nil {
		return ledger.Contents{}, fmt.Errorf("the attributes of the %s are not valid: %w", kind, err)
	}
	contents.Detail = attributes
	return contents, nil
}

// In the types below a pointer is a value that may be null, which counts as absent.

// appliedOwner is what apps and services share.
type appliedOwner struct {
	Labels map[string]*string           `json:"labels"`
	Ports  map[string]map[string]string `json:"ports"`
}

func (o appliedOwner) entries() Entries {
	entries := make(map[string]maybe.Of[map[string]maybe.String], len(o.Ports))
	for name, texts := range o.Ports {
		if texts == nil {
			continue
		}
		values := make(map[string]maybe.String, len(texts))
		for key, text := range texts {
			values[key] = maybe.Known(text)
		}
		entries[name] = maybe.Known(values)
	}
	return maybe.Known(entries)
}

// appliedPort is what mappings and listeners share.
type appliedPort struct {
	Size      int             `json:"size"`
	Protocols ports.Protocols `json:"protocol"`
}

// grant returns the whole block that a port owns, by the max_size among its entries.
func (p appliedPort) grant(entries Entries, name string, start int, keys maybe.Of[allocator.Keys]) (allocator.Grant, error) {
	var problems problem.List
	entry := fields{at: problem.Path{"ports", name}, values: entries.Value[name], problems: &problems}
	size, maxSize := maybe.Known(p.Size), entry.maxSize()
	checkMaxSize(&problems, entry.at, size, maxSize)
	grant := allocator.Grant{Block: ports.Block{Start: start, Size: ownedSize(size, maxSize).Value}, Protocols: p.Protocols, Keys: keys.Value}
	switch {
	case problems.Failed():
		return grant, firstError(problems)
	case !grant.Valid():
		return grant, fmt.Errorf("port %s has number %d and size %d, but ports run from 1 to %d", problem.Quote(name), start, grant.Size, ports.Max)
	case p.Protocols == 0:
		return grant, fmt.Errorf("port %s has no protocol", problem.Quote(name))
	}
	return grant, nil
}

type appliedApp struct {
	appliedOwner
	Network   string    `json:"network"`
	Addresses []*string `json:"addresses"`
	Mappings  map[string]struct {
		appliedPort
		ContainerPort int    `json:"container_port"`
		HostPort      *int   `json:"host_port"`
		Role          string `json:"role"`
	} `json:"mappings"`
}

func (a *appliedApp) contents() (ledger.Contents, error) {
	if a.Mappings == nil {
		return ledger.Contents{}, errors.New("mappings is missing")
	}
	var addresses Addresses
	for _, address := range a.Addresses {
		if address != nil {
			addresses.Value = append(addresses.Value, maybe.Known(*address))
		}
	}
	var problems problem.List
	checkAddresses(&problems, problem.Path{"addresses"}, addresses)
	network := parseNetwork(&problems, problem.Path{"network"}, maybe.Known(a.Network))
	if problems.Failed() {
		return ledger.Contents{}, firstError(problems)
	}

	holding := allocator.Holding{Grants: make(map[string]allocator.Grant, len(a.Mappings)), Addresses: hostAddresses(network, addresses).Value}
	entries := a.entries()
	for name, port := range a.Mappings {
		start := port.ContainerPort // That of a private port is only checked.
		if port.HostPort != nil {
			start = *port.HostPort
		}
		grant, err := port.grant(entries, name, start, appKeys(entries, name))
		if err != nil {
			return ledger.Contents{}, err
		}
		if port.HostPort != nil {
			grant.Role = port.Role
			holding.Grants[name] = grant
		}
	}
	return ledger.Contents{Holding: holding, Labels: withoutNulls(a.Labels)}, nil
}

type appliedService struct {
	appliedOwner
	Contiguous bool `json:"contiguous"`
	Listeners  map[string]struct {
		appliedPort
		Port       int `json:"port"`
		TargetPort int `json:"target_port"`
	} `json:"listeners"`
}

func (s *appliedService) contents() (ledger.Contents, error) {
	if s.Listeners == nil {
		return ledger.Contents{}, errors.New("listeners is missing")
	}
	holding := allocator.Holding{Grants: make(map[string]allocator.Grant, len(s.Listeners))}
	entries := s.entries()
	for name, listener := range s.Listeners {
		keys := serviceKeys(entries, name)
		if s.Ports == nil {
			keys = derivedKeys(maybe.Known(listener.TargetPort))
		}
		grant, err := listener.grant(entries, name, listener.Port, keys)
		if err != nil {
			return ledger.Contents{}, err
		}
		holding.Grants[name] = grant
	}
	if s.Contiguous {
		holding.Spare = slices.Collect(allocator.Gaps(holding.Numbers()).Blocks())
	}
	return ledger.Contents{Holding: holding, Labels: withoutNulls(s.Labels)}, nil
}

func withoutNulls(values map[string]*string) map[string]string {
	if values == nil {
		return nil
	}
	present := make(map[string]string, len(values))
	for key, value := range values {
		if value != nil {
			present[key] = *value
		}
	}
	return present
}

func firstError(problems problem.List) error {
	if !problems.Failed() {
		return nil
	}
	return errors.New(problems.Errors()[0].Detail)
}
