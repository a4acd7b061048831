package kubernetes

import (
	"maps"
	"path"
	"slices"

	"github.com/agext/levenshtein"

	"github.com/portplan/terraform-provider-portplan/internal/labels"
)

const (
	// maxSelections bounds the workloads that all selectors together consider,
	// which would otherwise grow with Services times workloads.
	maxSelections = 1_000_000
	// maxCandidates bounds the search for the nearest workload, for each label.
	maxCandidates = 16
)

type label struct{ namespace, key, value string }

// workloads finds the workloads of a text by their labels.
type workloads struct {
	all         []*workload
	kinds       map[string]string
	byName      map[string]*workload
	byNamespace map[string][]*workload
	// byLabel lists each workload under its own namespace, and under "".
	byLabel    map[label][]*workload
	selections int
}

func newWorkloads() workloads {
	return workloads{
		kinds: map[string]string{}, byName: map[string]*workload{},
		byNamespace: map[string][]*workload{}, byLabel: map[label][]*workload{},
	}
}

// claimName returns a workload's name. Kubernetes lets two kinds share one, and
// then the later has its kind added.
func (ws *workloads) claimName(name, kind string) string {
	if first, taken := ws.kinds[name]; taken && first != kind {
		return name + "/" + kind
	}
	ws.kinds[name] = kind
	return name
}

func (ws *workloads) add(w *workload) {
	ws.all = append(ws.all, w)
	ws.byName[w.Name] = w
	ws.byNamespace[w.namespace] = append(ws.byNamespace[w.namespace], w)
	for key, value := range w.Labels {
		for _, l := range []label{{w.namespace, key, value}, {"", key, value}} {
			ws.byLabel[l] = append(ws.byLabel[l], w)
		}
	}
}

// selected returns the workloads of a namespace that carry every label.
func (ws *workloads) selected(namespace string, selector map[string]string) []*workload {
	fewest := ws.all
	for key, value := range selector {
		if carriers := ws.byLabel[label{namespace, key, value}]; len(carriers) <= len(fewest) {
			fewest = carriers
		}
	}
	ws.selections += len(fewest)
	return slices.DeleteFunc(slices.Clone(fewest), func(w *workload) bool { return !labels.Match(selector, w.Labels) })
}

// nearest returns the workload that a Service's selector was most likely meant for.
func (ws *workloads) nearest(service, namespace string, selector map[string]string) *workload {
	candidates := slices.Concat(few(ws.byNamespace[namespace]), few(ws.all))
	if namesake := ws.byName[service]; namesake != nil {
		candidates = append(candidates, namesake)
	}
	keys := few(slices.Sorted(maps.Keys(selector)))
	for _, key := range keys {
		for _, scope := range []string{namespace, ""} {
			candidates = append(candidates, few(ws.byLabel[label{scope, key, selector[key]}])...)
		}
	}
	var nearest *workload
	best := -1.0
	for _, w := range candidates {
		score := likeness(path.Base(service), path.Base(w.Name)) / 2
		if w.namespace == namespace {
			score += 0.25
		}
		for _, key := range keys {
			score += likeness(selector[key], w.Labels[key])
		}
		if score > best {
			nearest, best = w, score
		}
	}
	return nearest
}

// few returns the start of a list.
func few[T any](list []T) []T { return list[:min(len(list), maxCandidates)] }

// likeness is 2 for equal texts, and from 0 to 1 for others.
func likeness(a, b string) float64 {
	const longestLabel = 63
	if a == b {
		return 2
	}
	return levenshtein.Similarity(a[:min(len(a), longestLabel)], b[:min(len(b), longestLabel)], nil)
}
