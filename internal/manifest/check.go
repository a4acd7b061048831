package manifest

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// CheckType is the protocol of a check.
type CheckType string

// The types of check.
const (
	TCPCheck   CheckType = "tcp"
	HTTPCheck  CheckType = "http"
	HTTPSCheck CheckType = "https"
	GRPCCheck  CheckType = "grpc"
)

// Check is one health check of an app.
type Check struct {
	At     int
	Name   string
	Type   CheckType
	Target Target
	// Path counts for HTTP and HTTPS only.
	Path string
	// Expose is set for a check that passes through a mesh proxy. Listener is the
	// app's port on which it does so, if the manifest declares one.
	Expose   bool
	Listener *Port

	key string
}

// AddCheck adds a check. One that nothing outside the app can reach ends as a note.
func (a *AppDraft) AddCheck(check *Check) { a.checks = append(a.checks, check) }

func (a *AppDraft) dropUnreachableChecks() {
	a.checks = slices.DeleteFunc(a.checks, func(check *Check) bool {
		unreachable := !a.Reaches(check.Target, check.Expose)
		if unreachable {
			a.file.Notef(check.At, "check %s of %s is left out, because no TCP port leads to it from outside the app",
				problem.Quote(check.Name), a.Name)
		}
		return unreachable
	})
}

func (c *Check) settings() Settings {
	settings := Settings{"port": c.Target.String(), "type": string(c.Type)}
	if c.Type == HTTPCheck || c.Type == HTTPSCheck {
		settings["path"] = requestPath(c.Path)
	}
	if c.Expose {
		settings["expose"] = "true"
	}
	return settings
}

// requestPath returns a path as an HTTP client would send it.
func requestPath(written string) string {
	var path strings.Builder
	for _, r := range "/" + strings.TrimPrefix(written, "/") {
		if r <= ' ' || r >= unicode.MaxASCII {
			path.WriteString(url.PathEscape(string(r)))
		} else {
			path.WriteRune(r)
		}
	}
	return path.String()
}
