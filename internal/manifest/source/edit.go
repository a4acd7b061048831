package source

import (
	"slices"
	"strings"
)

// edit replaces a span of the text. Manifests are edited in place because
// every YAML and HCL writer lays the whole text out afresh.
type edit struct {
	start, end int
	text       string
}

// Replace records that Text[start:end] is to become text.
func (f *File) Replace(start, end int, text string) {
	f.edits = append(f.edits, edit{start, end, text})
}

// Insert records that text is to go in at a position.
func (f *File) Insert(at int, text string) { f.Replace(at, at, text) }

// Edited returns the whole text with the edits made. It makes a repeated edit
// once, and leaves out one that overlaps an earlier one: a writer reads the
// result and edits again until nothing is left to do.
func (f *File) Edited() string {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return a.start - b.start })
	var result strings.Builder
	result.WriteString(f.mark)
	copied := 0
	for _, e := range slices.Compact(slices.Clone(f.edits)) {
		if e.start >= copied {
			result.WriteString(f.Text[copied:e.start])
			result.WriteString(e.text)
			copied = e.end
		}
	}
	result.WriteString(f.Text[copied:])
	return result.String()
}
