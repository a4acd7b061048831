// Package selector chooses among applied owners by their labels, and says why
// none was chosen.
package selector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// mostNamed is how many of the nearest keys or values a message lists.
const mostNamed = 5

// Selector is the labels that an owner must all carry. An empty one matches every owner.
type Selector map[string]string

// Matches reports whether labels satisfy the selector.
func (s Selector) Matches(labels map[string]string) bool { return s.score(labels) == len(s) }

// score counts the selector's labels that an owner has.
func (s Selector) score(labels map[string]string) int {
	score := 0
	for key, want := range s {
		if got, present := labels[key]; present && got == want {
			score++
		}
	}
	return score
}

// Miss is why a selector matches no owner.
type Miss struct {
	// UnusedKey says that no owner has one of the selector's keys at all. That is
	// most likely a misspelling, whereas a value may just have lost its last owner.
	UnusedKey bool
	// Cause names the nearest labels that exist.
	Cause string
}

// Miss takes the labels of each owner of a kind. It returns nil if the selector
// matches some owner, or if there are none to match.
func (s Selector) Miss(kind string, owners []map[string]string) *Miss {
	if len(owners) == 0 || slices.ContainsFunc(owners, s.Matches) {
		return nil
	}
	values, keys := valuesByKey(owners), slices.Sorted(maps.Keys(s))
	if len(values) == 0 {
		return &Miss{UnusedKey: true, Cause: fmt.Sprintf("No %s has any label.", kind)}
	}
	for _, key := range keys {
		if values[key] == nil {
			return &Miss{UnusedKey: true, Cause: fmt.Sprintf("No %s has the label %s. The nearest labels in use: %s.", kind, problem.Quote(key), nearest(key, values))}
		}
	}
	for _, key := range keys {
		if !values[key][s[key]] {
			return &Miss{Cause: fmt.Sprintf("No %s has %s. The nearest values in use: %s.", kind, describe(key, s[key]), nearest(s[key], values[key]))}
		}
	}
	closest := slices.MaxFunc(owners, func(x, y map[string]string) int { return cmp.Compare(s.score(x), s.score(y)) })
	return &Miss{Cause: fmt.Sprintf("Each label is in use, but no %s has them all. The nearest has %s.", kind, describeSome(closest, keys))}
}

// valuesByKey returns the set of values that each key has.
func valuesByKey(owners []map[string]string) map[string]map[string]bool {
	values := map[string]map[string]bool{}
	for _, labels := range owners {
		for key, value := range labels {
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value] = true
		}
	}
	return values
}

// nearest lists the few keys of a map that are most like a word, the likeliest first.
func nearest[V any](word string, candidates map[string]V) string {
	// Comparing is quadratic in length, and the start of a long text is enough to rank it.
	start := func(text string) string { return strings.ToLower(fmt.Sprintf("%.64s", text)) }
	likeness := make(map[string]float64, len(candidates))
	for candidate := range candidates {
		likeness[candidate] = levenshtein.Match(start(word), start(candidate), nil)
	}
	ranked := slices.SortedFunc(maps.Keys(candidates), func(x, y string) int {
		return cmp.Or(cmp.Compare(likeness[y], likeness[x]), cmp.Compare(x, y))
	})
	return problem.JoinQuoted(ranked[:min(len(ranked), mostNamed)])
}

func describe(key, value string) string { return fmt.Sprintf("%s = %s", key, problem.Quote(value)) }

// describeSome writes those of an owner's labels that have one of some keys.
func describeSome(labels map[string]string, keys []string) string {
	var described []string
	for _, key := range keys {
		if value, present := labels[key]; present {
			described = append(described, describe(key, value))
		}
	}
	return problem.Join(described)
}
