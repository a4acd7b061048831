package topology

import (
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// This file reads a port's keys, by which the allocator recognises the port
// under another name. Ledgers store them, so what an entry gives must not change.

// appKeys returns the keys of an app's port, which a sidecar may have added.
func appKeys(entries Entries, name string) maybe.Of[allocator.Keys] {
	if entry, declared := entries.Value[name]; declared {
		return readKeys(entry, "host_port")
	}
	proxied, isProxy := strings.CutSuffix(name, proxySuffix)
	if !isProxy {
		return maybe.Known(allocator.Keys{AddedAs: "check"})
	}
	keys := readKeys(entries.Value[proxied], "host_port")
	keys.Value.AddedAs = "proxy"
	return keys
}

// serviceKeys returns the keys of a service's port.
func serviceKeys(entries Entries, name string) maybe.Of[allocator.Keys] {
	keys := readKeys(entries.Value[name], "port")
	if keys.Value.Target == name {
		keys.Value.Target = ""
	}
	return keys
}

// derivedKeys returns the keys of a service's port that an app offered. Those
// are all alike, so their backends' port, or 0 for several, tells them apart.
func derivedKeys(targetPort maybe.Int) maybe.Of[allocator.Keys] {
	return maybe.UnknownIf(targetPort.Unknown, allocator.Keys{TieBreak: targetPort.Value})
}

// readKeys reads an entry that has already been checked.
func readKeys(values maybe.Of[map[string]maybe.String], pinKey string) maybe.Of[allocator.Keys] {
	unknown := values.Unknown
	for _, value := range values.Value {
		unknown = unknown || value.Unknown
	}
	text := func(key string) string { return fields{values: values}.text(key).Value }
	number := func(key string, usual int) int {
		value, _ := strconv.Atoi(text(key)) // An omitted key gives 0, and so does "none".
		if value == usual {
			return 0
		}
		return value
	}
	return maybe.UnknownIf(unknown, allocator.Keys{
		Pin:           number(pinKey, 0),
		ContainerPort: number("container_port", 0),
		Size:          number("size", 1),
		Loopback:      strings.EqualFold(text("bind"), bindLoopback),
		Sidecar:       strings.EqualFold(text("sidecar"), "true"),
		Align:         number("align", 1),
		Follows:       text("follows"),
		Offset:        number("offset", 0),
		Role:          text("role"),
		Target:        text("target"),
	})
}
