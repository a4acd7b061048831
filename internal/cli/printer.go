package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/mattn/go-colorable"
	"github.com/mattn/go-isatty"
	"github.com/mitchellh/go-wordwrap"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// width is the columns that prose and pictures fit in.
const width = 80

// style is the parameters of an ANSI "select graphic rendition" code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// printer is the only way to standard output and standard error. Text from a
// ledger or a file may hold escape codes, and none gets through it.
type printer struct {
	to       *bufio.Writer
	terminal bool
	colour   bool
}

func newPrinter(file *os.File) *printer {
	terminal := isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
	return &printer{to: bufio.NewWriter(colorable.NewColorable(file)), terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// flush returns the first error of any write.
func (p *printer) flush() error { return p.to.Flush() }

// Write keeps line breaks and tabs, and escapes other control characters.
func (p *printer) Write(text []byte) (int, error) {
	_, err := p.to.WriteString(escape(string(text), "\n\t"))
	return len(text), err
}

// escape writes control characters, but for those in keep, as JSON does.
func escape(text, keep string) string {
	unsafe := func(r rune) bool {
		return (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// print writes part of a line.
func (p *printer) print(s style, text string) {
	text = escape(text, "")
	if p.colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	fmt.Fprint(p.to, text)
}

func (p *printer) newline() { fmt.Fprintln(p.to) }

func (p *printer) line(s style, format string, args ...any) {
	p.print(s, fmt.Sprintf(format, args...))
	p.newline()
}

// paragraph wraps prose. Lines that are indented are commands, and stay whole.
func (p *printer) paragraph(s style, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if !strings.HasPrefix(line, " ") {
			line = wordwrap.WrapString(line, width)
		}
		for part := range strings.SplitSeq(line, "\n") {
			p.line(s, "%s", part)
		}
	}
}

// item writes one entry of a list.
func (p *printer) item(text string) {
	fmt.Fprintf(p, "  - %s\n", strings.ReplaceAll(wordwrap.WrapString(escape(text, ""), width-4), "\n", "\n    "))
}

// table aligns rows under a header. An empty cell shows as a dash.
func (p *printer) table(header []string, rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(header, "\t"))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escape(orDash(cell), "")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
	first, rest, _ := strings.Cut(aligned.String(), "\n")
	p.line(faint, "%s", first)
	fmt.Fprint(p.to, rest)
}

// trimLastColumn leaves out a table's last column if no row has anything in it.
func trimLastColumn(header []string, rows [][]string) ([]string, [][]string) {
	last := len(header) - 1
	if slices.ContainsFunc(rows, func(row []string) bool { return row[last] != "" }) {
		return header, rows
	}
	return header[:last], each(rows, func(row []string) []string { return row[:last] })
}

func (p *printer) json(value any) error {
	encoder := json.NewEncoder(p)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (p *printer) problems(problems problem.List) {
	for i, found := range problems.Abridged() {
		if i > 0 {
			p.newline()
		}
		if found.Warning {
			p.print(yellow, "Warning: ")
		} else {
			p.print(red, "Error: ")
		}
		p.line(bold, "%s", found.Summary)
		p.paragraph(plain, "%s", found.Detail)
	}
}

func (p *printer) usageError(err error, command string) {
	p.print(red, "Error: ")
	fmt.Fprintln(p, strings.TrimSpace(err.Error()))
	p.line(plain, "Run %s --help to see how it is used.", command)
}
