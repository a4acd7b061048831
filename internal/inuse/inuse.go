// Package inuse reads which ports other systems really use, and compares that
// with a pool's claims. It does no I/O.
package inuse

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// Sighting is one port that something uses.
type Sighting struct {
	Port int
	// Use has every known name of one host. What is unknown is empty.
	allocator.Use
	// By names the user, as in "Service shop/web".
	By string

	// heading is the host that a list of sockets was headed with. It is whatever
	// name someone reached the host by, so only Compare can tell if it is an address.
	heading string
}

const formats = `give the output of one of these:
  kubectl get services,pods -A -o json
  ` + nomadCommand + `
  curl "$MARATHON/v2/apps?embed=apps.tasks"
  ss -Hltun`

// errNothing keeps a failed command from passing for a system that uses no port.
var errNothing = errors.New("lists nothing, which is how a failed command looks; check that the command succeeded, and was allowed to list")

var (
	// jsonOpening does not match "[web1]", which heads a host's sockets.
	jsonOpening = regexp.MustCompile(`^(//.*\s+)*(\{|\[\s*[{\]])`)
	yamlKind    = regexp.MustCompile(`(^|[\r\n])["']?kind["']?:`)
)

// Read recognises a system's output, and returns the ports in it. An error's
// text follows the file's name in a sentence.
func Read(text []byte) ([]Sighting, error) {
	// Joined files may each begin with a byte order mark.
	text = bytes.ReplaceAll(text, []byte("\ufeff"), nil)
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		return nil, errNothing
	case jsonOpening.Match(trimmed):
		return readReplies(text)
	case yamlKind.Match(text):
		return readYAML(text)
	}
	return readSockets(string(text))
}

// readEach joins the sightings in some things.
func readEach[T any](things []T, read func(T) ([]Sighting, error)) ([]Sighting, error) {
	var sightings []Sighting
	for _, thing := range things {
		found, err := read(thing)
		if err != nil {
			return nil, err
		}
		sightings = append(sightings, found...)
	}
	return sightings, nil
}

// hostPorts returns the fixed host ports of a manifest's apps.
func hostPorts(m manifest.Manifest, by string, host []string) []Sighting {
	var sightings []Sighting
	for _, name := range slices.Sorted(maps.Keys(m.Apps)) {
		sightings = append(sightings, numbered(m.Apps[name].Ports, "host_port", by, host)...)
	}
	return sightings
}

// sharedPorts returns the ports that a manifest's services have on an address that others share.
func sharedPorts(m manifest.Manifest, by string) []Sighting {
	var sightings []Sighting
	for _, name := range slices.Sorted(maps.Keys(m.Services)) {
		if m.Services[name].Pooled {
			sightings = append(sightings, numbered(m.Services[name].Ports, "port", by, nil)...)
		}
	}
	return sightings
}

// numbered returns the entries whose key holds a port number.
func numbered(entries map[string]manifest.Settings, key, by string, host []string) []Sighting {
	var sightings []Sighting
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		number, _ := strconv.Atoi(entries[name][key]) // "none" is no number either.
		protocols, _ := ports.ParseProtocols(entries[name]["protocol"])
		if number != 0 {
			sightings = append(sightings, Sighting{Port: number, Use: allocator.Use{Protocols: protocols, Addresses: host}, By: by})
		}
	}
	return sightings
}

// Host returns the names of one host as a Sighting has them.
func Host(names ...string) []string {
	var host []string
	for _, name := range names {
		if address := topology.CanonicalAddress(name); address != "" {
			host = append(host, address)
		}
	}
	slices.Sort(host)
	return slices.Compact(host)
}
