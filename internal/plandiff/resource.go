package plandiff

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// The types of resource.
const (
	pool       = "portplan_pool"
	app        = "portplan_app"
	service    = "portplan_service"
	table      = "portplan_table"
	singlePort = "portplan_port"
)

// attributes has those of every type. A value that is null or unknown is zero.
type attributes struct {
	Name      string           `json:"name"`
	Pool      string           `json:"pool"`
	Port      int              `json:"port"`
	Assigned  map[string]int   `json:"assigned"`
	Mappings  map[string]entry `json:"mappings"`
	Listeners map[string]entry `json:"listeners"`
}

// entry is a mapping or a listener.
type entry struct {
	HostPort int    `json:"host_port"`
	Port     int    `json:"port"`
	Size     int    `json:"size"`
	Protocol string `json:"protocol"`
}

// marks says which values are unknown, or sensitive. It is true, or an object of marks.
type marks struct{ tree any }

func (m marks) has(path ...string) bool {
	node := m.tree
	for _, key := range path {
		if object, isObject := node.(map[string]any); isObject {
			node = object[key]
		}
	}
	return node == true
}

// resource reads one side of a change. It returns nil where the resource does not exist.
func (c resourceChange) resource(values, unknownValues, sensitiveValues json.RawMessage) (*Resource, error) {
	var a *attributes
	var unknown, sensitive marks
	err := errors.Join(optional(values, &a), optional(unknownValues, &unknown.tree), optional(sensitiveValues, &sensitive.tree))
	if err != nil || a == nil {
		return nil, err
	}
	r := &Resource{
		Address: c.Address, Pool: a.Pool, PoolUnknown: unknown.has("pool"), PoolSensitive: sensitive.has("pool"), NumberSensitive: sensitive.has("port"),
		kind: c.Type, name: a.Name, deposed: c.Deposed,
	}
	switch c.Type {
	case singlePort:
		err = r.addSingle(a.Port, unknown)
	case table:
		err = r.addTable(a.Assigned, unknown)
	case app:
		err = r.addEntries("mappings", a.Mappings, values, unknown)
	case service:
		err = r.addEntries("listeners", a.Listeners, values, unknown)
	default:
		err = errors.New("this release does not know its type; upgrade portplan")
	}
	return r, err
}

func optional(text json.RawMessage, into any) error {
	if text == nil {
		return nil
	}
	return json.Unmarshal(text, into)
}

// add adds a port, which is unknown unless it has all its numbers.
func (r *Resource) add(name string, e entry, owned int) {
	port := &Port{Resource: r, Name: name, Protocol: e.Protocol}
	if block := (ports.Block{Start: max(e.HostPort, e.Port), Size: e.Size}); block.Valid() && owned > 0 {
		port.Block, port.Owned = block, owned
	}
	r.ports = append(r.ports, port)
}

// addUnlisted stands in for the ports of an attribute that has no value.
func (r *Resource) addUnlisted(attribute string, unknown marks) error {
	if !unknown.has(attribute) {
		return fmt.Errorf("it has no %s", attribute)
	}
	r.namesUnknown = true
	r.add("", entry{}, 0)
	return nil
}

func (r *Resource) addSingle(number int, unknown marks) error {
	if number == 0 && !unknown.has("port") {
		return errors.New("it has no port")
	}
	r.add("", entry{Port: number, Size: 1}, 1)
	return nil
}

func (r *Resource) addTable(assigned map[string]int, unknown marks) error {
	if assigned == nil {
		return r.addUnlisted("assigned", unknown)
	}
	for _, name := range slices.Sorted(maps.Keys(assigned)) {
		r.add(name, entry{Port: assigned[name], Size: 1}, 1)
	}
	return nil
}

func (r *Resource) addEntries(attribute string, entries map[string]entry, values json.RawMessage, unknown marks) error {
	if entries == nil {
		return r.addUnlisted(attribute, unknown)
	}
	// A table's ports is range text, so this cannot be among the attributes of every type.
	var arguments struct {
		Ports map[string]struct {
			MaxSize string `json:"max_size"`
		} `json:"ports"`
	}
	if err := json.Unmarshal(values, &arguments); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if private := r.kind == app && e.HostPort == 0 && !unknown.has(attribute, name, "host_port"); private {
			continue
		}
		maxSize, _ := strconv.ParseFloat(strings.TrimSpace(arguments.Ports[name].MaxSize), 64) // The plan has checked it.
		owned := max(e.Size, int(maxSize))
		if unknown.has("ports", name, "max_size") {
			owned = 0
		}
		r.add(name, e, owned)
	}
	return nil
}
