package marathon

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// openPorts gathers the ports that have no place for a number, so that each cause has one note for the whole text.
type openPorts map[openCause]openApps

type openCause struct {
	// side is "host" or "service".
	side, why string
}

type openApps struct {
	// at is the position of the first port.
	at    int
	names []string
}

func (o openPorts) add(side string, a *app, p port) {
	if p.whyOpen == "" {
		return
	}
	cause := openCause{side, p.whyOpen}
	apps, found := o[cause]
	if !found {
		apps.at = p.back.At
	}
	apps.names = append(apps.names, a.Name)
	o[cause] = apps
}

func (o openPorts) note(draft *manifest.Draft) {
	for cause, apps := range o {
		draft.Notef(apps.at, "a %s port of %s cannot be written, so Marathon will choose it: %s", cause.side, problem.Join(slices.Compact(apps.names)), cause.why)
	}
}
