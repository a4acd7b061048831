// Package nomad reads and writes the ports of Nomad jobs.
//
// A job comes in three syntaxes: HCL2, HCL1 and the API's JSON. Each is turned
// into the same tree of blocks, from which the ports are read once.
package nomad

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// Variables are values for a job's input variables, by name.
type Variables map[string]cty.Value

// Reader returns the reader of Nomad jobs.
func Reader(variables Variables) manifest.Reader {
	return manifest.Reader{System: manifest.Nomad, Fill: func(draft *manifest.Draft) { fill(draft, variables) }}
}

func fill(draft *manifest.Draft, variables Variables) {
	var root *block
	if document.StartsAsJSON(draft.Text) {
		root = parseAPI(draft)
	} else {
		root = parseHCL(draft.File, variables)
	}
	jobs := root.labelled("job")
	if len(jobs) == 0 {
		draft.Errorf(0, `the text holds no job; give a job "name" { ... } block, or the JSON that "nomad job run -output" prints`)
	}
	for _, job := range jobs {
		for _, group := range job.labelled("group") {
			readGroup(draft, job, group, group.labelled("task"))
		}
		for _, task := range job.labelled("task") { // A task outside any group gets its own.
			readGroup(draft, job, &block{at: task.at, label: task.label}, []*block{task})
		}
	}
}

// meta returns the metadata of some blocks, the later winning. A value that is
// not known before the job runs is left out.
func meta(blocks ...*block) map[string]string {
	labels := map[string]string{}
	for _, b := range blocks {
		for _, m := range b.all("meta") {
			maps.Insert(labels, m.knownTexts())
		}
	}
	return labels
}
