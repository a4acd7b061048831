package nomad

import (
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// checkNesting refuses a text that nests past the limit. The HCL2 parser recurses
// without one, and a stack overflow cannot be recovered from. HCL's own lexer
// could measure this, but would nearly double the time that a read takes.
func checkNesting(file *source.File, text string) {
	for s := (nesting{file: file, text: text, end: len(text)}); s.more(); {
		s.code(0)
	}
}

// nesting walks text[at:end], knowing only what opens and closes a level.
type nesting struct {
	file    *source.File
	text    string
	at, end int
}

func (s *nesting) more() bool { return s.at < s.end && s.file.Err() == nil }

func (s *nesting) rest() string { return s.text[s.at:s.end] }

// take moves past the first of some prefixes that comes next.
func (s *nesting) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s.rest(), prefix) {
			s.at += len(prefix)
			return true
		}
	}
	return false
}

func (s *nesting) skipPast(closer string) {
	_, after, _ := strings.Cut(s.rest(), closer)
	s.at = s.end - len(after)
}

// code moves past the bracket that closes a level. Each operator in an
// expression counts as a level, as it does in the parser's tree.
func (s *nesting) code(depth int) {
	for operators := 0; s.more(); {
		if depth+operators > source.MaxDepth {
			s.file.TooDeep(s.at)
		}
		c := s.text[s.at]
		s.at++
		switch {
		case c == ' ', input.IsAlphanumeric(rune(c)):
		case c == '}', c == ']', c == ')':
			return
		case c == '{':
			s.code(depth + operators + 1)
		case c == '[', c == '(':
			operators++
			s.code(depth + operators)
		case c == '"':
			s.template(depth+operators, true)
		case c == '#', c == '/' && s.take("/"):
			s.skipPast("\n")
		case c == '/' && s.take("*"):
			s.skipPast("*/")
		case c == '<' && s.take("<-", "<"):
			s.heredoc(depth + operators)
		case strings.IndexByte("=<>!", c) >= 0 && s.take("="), strings.IndexByte("+-*/%!?&|<>", c) >= 0:
			operators++
		case c == ',', c == '=':
			operators = 0
		}
	}
}

// template moves past the end of a quoted string, or of the text.
func (s *nesting) template(depth int, quoted bool) {
	for directives := 0; s.more(); {
		switch {
		case strings.IndexByte("$%\\\"\n", s.text[s.at]) < 0:
			s.at++
		case quoted && s.take(`"`, "\n"):
			return
		case s.take("$${", "%%{"), quoted && s.take(`\\`, `\"`):
		case s.take("${"):
			s.code(depth + directives + 1)
		case s.take("%{"):
			switch word := strings.TrimLeft(s.rest(), "~ \t\r\n"); {
			case strings.HasPrefix(word, "if"), strings.HasPrefix(word, "for"):
				directives++
			case strings.HasPrefix(word, "end"):
				directives = max(directives-1, 0)
			}
			s.code(depth + directives + 1)
		default:
			s.at++
		}
	}
}

var heredocMarker = regexp.MustCompile(`^[\pL\pN_-]+\r?\n`)

// heredoc moves past the line that ends a heredoc.
func (s *nesting) heredoc(depth int) {
	opening := heredocMarker.FindString(s.rest())
	if opening == "" {
		return
	}
	s.at += len(opening)
	body := nesting{file: s.file, text: s.text, at: s.at, end: s.at}
	for line := range strings.Lines(s.rest()) {
		if s.at += len(line); strings.TrimSpace(line) == strings.TrimSpace(opening) {
			break
		}
		body.end = s.at
	}
	body.template(depth+1, false)
}
