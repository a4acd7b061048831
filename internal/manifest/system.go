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

// hallmarks are what only one system's manifests hold. They are compiled on
// failure, which keeps them out of the provider's start-up.
var hallmarks = []struct {
	system  System
	pattern string
}{
	{Kubernetes, `(?m)^[ -]*(apiVersion|kind):|"apiVersion"\s*:`},
	{Nomad, `(?m)^[ \t]*job\s+"|"(Job|TaskGroups)"\s*:`},
	{Marathon, `"(apps|cmd|cpus|instances|healthChecks|portDefinitions|portMappings|endpoints)"\s*:`},
}

// explain returns a file's error, or says that it is another system's manifest.
func (r Reader) explain(file *source.File) error {
	const opening = 64 << 10
	for _, hallmark := range hallmarks {
		found := regexp.MustCompile(hallmark.pattern).FindStringIndex(file.Text[:min(len(file.Text), opening)])
		if found == nil {
			continue
		}
		if hallmark.system == r.System {
			break
		}
		return fmt.Errorf("line %d: this is a %s manifest, not a %s one; use from_%[4]s and to_%[4]s",
			file.Line(found[0]), hallmark.system, r.System, strings.ToLower(string(hallmark.system)))
	}
	return file.Err()
}
