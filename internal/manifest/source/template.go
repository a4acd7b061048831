package source

import (
	"regexp"
	"strings"
)

var (
	// placeholder matches the marks of Helm, Jinja, ERB, Levant, Nomad Pack,
	// envsubst and Terraform's templatefile, up to their end.
	placeholder = regexp.MustCompile(`(\{\{|\{%|<%|%\{|\[\[-? *[.$a-z]|\$[{(])[^\r\n}\])>]*[}\])>]{0,2}|\$[A-Z]\w*`)
	quoted      = regexp.MustCompile(`"[^"]*"?`)
)

// HasPlaceholder reports whether a text holds part of an unrendered template.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// Malformed is Errorf for a fault that is explained better by an unrendered
// template, if the suspect text holds one.
func (f *File) Malformed(at int, suspect, format string, args ...any) {
	if f.err != nil {
		return
	}
	if found := placeholder.FindString(suspect); found != "" {
		f.Errorf(at, "%#.60q is part of an unrendered template; render the manifest first, with its own tool or with templatefile", found)
	}
	f.Errorf(at, format, args...)
}

// SyntaxError records that the text does not parse as a format, such as "JSON".
func (f *File) SyntaxError(at int, format, cause string) {
	const reach = 60
	near := f.Text[max(f.LineStart(at), at-reach):max(at, min(f.LineEnd(at), at+reach))]
	// In quotes a dollar sign breaks nothing, and is likely the shell's or Nomad's.
	suspect := quoted.ReplaceAllStringFunc(near, func(text string) string { return strings.ReplaceAll(text, "$", "") })
	f.Malformed(at, suspect, "invalid %s: %s; correct the text near %#q", format, cause, strings.TrimSpace(near))
}
