// Package source holds a manifest's text, and what a reader has to say about
// it: an error, notes and edits. Positions are byte offsets into [File.Text].
package source

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// The limits on every manifest.
const (
	// MaxSize is the most bytes in a text, and the most that aliases or
	// expressions may add to it.
	MaxSize = 16 << 20
	// MaxDepth is the deepest nesting.
	MaxDepth = 200
)

const byteOrderMark = "\ufeff"

// File is one text being read. It keeps the first error, so that a reader can
// carry on with zero values and check once.
type File struct {
	// Text is the content, without any byte order mark.
	Text string

	mark       string
	lineStarts []int
	err        error
	notes      []note
	edits      []edit
}

type note struct {
	line int
	text string
}

// New returns the file of a text, unless the text is too large.
func New(text string) (*File, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the text is %d bytes, over the limit of %d MiB; split it into several manifests", len(text), MaxSize>>20)
	}
	content := strings.TrimPrefix(text, byteOrderMark)
	f := &File{Text: content, mark: text[:len(text)-len(content)], lineStarts: []int{0}}
	for i := range len(content) {
		if content[i] == '\n' || content[i] == '\r' && !strings.HasPrefix(content[i+1:], "\n") {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	return f, nil
}

// Err returns the first error.
func (f *File) Err() error { return f.err }

// Errorf records why the text cannot be read.
func (f *File) Errorf(at int, format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf("line %d: %s", f.Line(at), fmt.Sprintf(format, args...))
	}
}

// Fail records an error that belongs to no line.
func (f *File) Fail(err error) { f.err = cmp.Or(f.err, err) }

// TooDeep records that the text passes MaxDepth.
func (f *File) TooDeep(at int) {
	f.Errorf(at, "the nesting is deeper than the limit of %d levels; flatten it", MaxDepth)
}

// Notef records something that the user should know, but that stops nothing.
func (f *File) Notef(at int, format string, args ...any) {
	f.notes = append(f.notes, note{f.Line(at), fmt.Sprintf(format, args...)})
}

// Notes returns each note once, by line.
func (f *File) Notes() []string {
	slices.SortFunc(f.notes, func(a, b note) int { return cmp.Or(a.line-b.line, strings.Compare(a.text, b.text)) })
	f.notes = slices.Compact(f.notes)
	texts := make([]string, len(f.notes))
	for i, n := range f.notes {
		texts[i] = fmt.Sprintf("line %d: %s.", n.line, n.text)
	}
	return texts
}

// Line returns the number, from 1, of the line that holds a position.
func (f *File) Line(at int) int { return sort.SearchInts(f.lineStarts, at+1) }

// LineStart returns where the line that holds a position begins.
func (f *File) LineStart(at int) int { return f.lineStarts[f.Line(at)-1] }

// LineEnd returns where that line's break begins.
func (f *File) LineEnd(at int) int {
	end := len(f.Text)
	if next := f.Line(at); next < len(f.lineStarts) {
		end = f.lineStarts[next]
	}
	start := f.LineStart(at)
	return start + len(strings.TrimRight(f.Text[start:end], "\r\n"))
}

// LineBreak returns the kind of break that the text uses near a position.
func (f *File) LineBreak(at int) string {
	next := min(f.Line(at), len(f.lineStarts)-1)
	if next == 0 {
		return "\n"
	}
	return f.Text[f.LineEnd(f.lineStarts[next]-1):f.lineStarts[next]]
}

// Indent returns the blanks that begin the line of a position, and whether
// nothing else precedes the position.
func (f *File) Indent(at int) (blanks string, first bool) {
	before := f.Text[f.LineStart(at):at]
	rest := strings.TrimLeft(before, " \t")
	return before[:len(before)-len(rest)], rest == ""
}
