package manifesttest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
)

// Describe writes a manifest's apps and services one setting to a line, leaving
// out labels and whatever has its default.
func Describe(m manifest.Manifest) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m.Apps)) {
		app := m.Apps[name]
		fmt.Fprintf(&text, "app %s %s%s%s\n", name, app.Network, flag(app.Pooled, "pooled"),
			flag(!slices.Equal(app.Roles, []string{"*"}), fmt.Sprint("roles=", app.Roles)))
		describeEntries(&text, "port", app.Ports)
		describeEntries(&text, "check", app.Checks)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Services)) {
		service := m.Services[name]
		fmt.Fprintf(&text, "service %s %v%s%s%s%s\n", name, service.Apps, pairs(service.Selector), flag(service.Pooled, "pooled"),
			flag(service.AllowNoBackends, "allow_no_backends"), flag(service.SessionAffinity != "none", service.SessionAffinity))
		describeEntries(&text, "port", service.Ports)
	}
	return text.String()
}

func describeEntries(text *strings.Builder, kind string, entries map[string]manifest.Settings) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintf(text, "  %s %s:%s\n", kind, name, pairs(entries[name]))
	}
}

func pairs(settings map[string]string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		text.WriteString(flag(key != "protocol" || settings[key] != "tcp", key+"="+settings[key]))
	}
	return text.String()
}

func flag(set bool, word string) string {
	if set {
		return " " + word
	}
	return ""
}
