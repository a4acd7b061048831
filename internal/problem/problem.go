// Package problem describes what is wrong with a user's input: where, why, and
// the way out.
package problem

import (
	"fmt"
	"slices"
	"strings"
)

// Path names an argument, then the map keys inside it. Nil is the whole resource.
type Path []string

// Key returns the path of one entry of the map at p.
func (p Path) Key(key string) Path { return append(slices.Clip(p), key) }

// String writes the path much as a configuration would: ports.http.host_port.
func (p Path) String() string { return strings.Join(p, ".") }

// Problem is one error or warning.
type Problem struct {
	Path    Path
	Summary string
	Detail  string
	Warning bool
}

// List gathers problems, so that a user sees all of them at once.
type List []Problem

// Errorf adds an error.
func (l *List) Errorf(at Path, summary, format string, args ...any) {
	*l = append(*l, Problem{Path: at, Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (l *List) Warnf(at Path, summary, format string, args ...any) {
	*l = append(*l, Problem{Path: at, Summary: summary, Detail: fmt.Sprintf(format, args...), Warning: true})
}

// Add adds problems found elsewhere.
func (l *List) Add(more List) { *l = append(*l, more...) }

// Failed reports whether the list holds an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(p Problem) bool { return !p.Warning })
}

// Errors returns the list without its warnings.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(p Problem) bool { return p.Warning })
}

// Softened returns the list with every error turned into a warning.
func (l List) Softened() List {
	softened := slices.Clone(l)
	for i := range softened {
		softened[i].Warning = true
	}
	return softened
}

// mostShown keeps one mistake in a generated list from filling the screen.
const mostShown = 25

// Abridged returns the list cut to a readable length, errors first.
func (l List) Abridged() List {
	if len(l) > mostShown && l.Failed() {
		l = l.Errors()
	}
	if len(l) <= mostShown {
		return l
	}
	rest := Problem{Summary: "More problems", Detail: fmt.Sprintf("%d more are not shown.", len(l)-mostShown), Warning: !l.Failed()}
	return append(l[:mostShown:mostShown], rest)
}
