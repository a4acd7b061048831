package manifest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// System names a kind of manifest.
type System string

// The systems whose manifests can be read.
const (
	Marathon   System = "Marathon"
	Kubernetes System = "Kubernetes"
	Nomad      System = "Nomad"
)

// Reader reads one system's manifests.
type Reader struct {
	System System
	// Fill adds what a text holds to its draft.
	Fill func(*Draft)
}

// Read returns what a text says about ports.
func (r Reader) Read(text string) (Manifest, error) {
	_, m, err := r.read(text, false)
	return m, err
}

func (r Reader) read(text string, writing bool) (*Draft, Manifest, error) {
	file, err := source.New(text)
	if err != nil {
		return nil, Manifest{}, err
	}
	draft := &Draft{File: file, Writing: writing, appsAt: map[string]int{}, servicesAt: map[string]int{}}
	r.Fill(draft)
	if file.Err() == nil {
		if m := draft.manifest(); file.Err() == nil {
			return draft, m, nil
		}
	}
	return nil, Manifest{}, r.explain(file)
}

// hallmarks are what only one system's manifests hold.
var hallmarks = map[System]string{
	Kubernetes: `(?m)^[ -]*(apiVersion|kind):|"apiVersion"\s*:`,
	Nomad:      `(?m)^[ \t]*(job|variable)\s+"|"(Job|TaskGroups)"\s*:`,
	Marathon:   `"(apps|cmd|cpus|instances|healthChecks|portDefinitions|portMappings)"\s*:`,
}

// explain returns a file's error, unless its first hallmark is another system's.
func (r Reader) explain(file *source.File) error {
	const opening = 64 << 10
	system, at := r.System, min(len(file.Text), opening)
	for candidate, hallmark := range hallmarks {
		if found := regexp.MustCompile(hallmark).FindStringIndex(file.Text[:at]); found != nil {
			system, at = candidate, found[0]
		}
	}
	if system == r.System {
		return file.Err()
	}
	return fmt.Errorf("line %d: this is a %s manifest, not a %s one; use from_%[4]s and to_%[4]s",
		file.Line(at), system, r.System, strings.ToLower(string(system)))
}
