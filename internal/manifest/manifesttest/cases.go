package manifesttest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
)

// Case is a text, and how it reads and writes.
type Case struct {
	Name, Text string
	// Want is what [Describe] gives.
	Want string
	// Notes holds a phrase of each note, in order.
	Notes []string
	// Written is the text with the numbers of [Plan] in it. It is empty if that changes nothing.
	Written string
}

// savings are ways to save a text that must make no difference.
var savings = map[string]func(string) string{
	"as it is":               func(text string) string { return text },
	"with CRLF":              func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"with a byte order mark": func(text string) string { return "\ufeff" + text },
}

// Run checks each case, however it is saved.
func Run(t *testing.T, reader manifest.Reader, cases []Case) {
	t.Helper()
	for _, c := range cases {
		for saving, save := range savings {
			t.Run(c.Name+" "+saving, func(t *testing.T) {
				m, written := RoundTrip(t, reader, save(c.Text))
				if diff := gocmp.Diff(strings.TrimSpace(c.Want), strings.TrimSpace(Describe(m))); diff != "" {
					t.Errorf("read (-want +got):\n%s", diff)
				}
				if !slices.EqualFunc(m.Notes, c.Notes, strings.Contains) {
					t.Errorf("the notes are %q, want %q", m.Notes, c.Notes)
				}
				if diff := gocmp.Diff(save(cmp.Or(c.Written, c.Text)), written); diff != "" {
					t.Errorf("written (-want +got):\n%s", diff)
				}
			})
		}
	}
}

// Failer is the part of testing.T that rapid.T has too.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// RoundTrip reads, plans and writes a text, which must all succeed. The result
// must plan too, and writing it again must change nothing.
func RoundTrip(t Failer, reader manifest.Reader, text string) (m manifest.Manifest, written string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v\nin %s", err, cmp.Or(written, text))
		}
	}
	m, err := reader.Read(text)
	must(err)
	allocation, err := Plan(m)
	must(err)
	written, err = reader.Write(text, allocation)
	must(err)

	reread, err := reader.Read(written)
	must(err)
	replanned, err := Plan(reread)
	must(err)
	for _, numbers := range []manifest.Allocation{allocation, replanned, {}} {
		if again, err := reader.Write(written, numbers); err != nil || again != written {
			t.Fatalf("a second write changes the text (%v):\n%s", err, gocmp.Diff(written, again))
		}
	}
	return m, written
}

// ExpectPinned fails unless a text fixes every pooled port at the number planned for m.
func ExpectPinned(t Failer, reader manifest.Reader, m manifest.Manifest, written string) {
	t.Helper()
	planned, _ := Plan(m) // RoundTrip has checked both.
	reread, _ := reader.Read(written)
	expect := func(name, key string, want map[string]int, all map[string]manifest.Settings) {
		var fixed, wanted []string
		for _, settings := range all {
			if settings[key] != "none" {
				fixed = append(fixed, settings[key])
			}
		}
		for _, number := range want {
			wanted = append(wanted, fmt.Sprint(number))
		}
		if set := func(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }; !slices.Equal(set(fixed), set(wanted)) {
			t.Fatalf("%s fixes %v, want %v, in\n%s", name, fixed, want, written)
		}
	}
	for name, app := range reread.Apps {
		expect(name, "host_port", planned.HostPorts[name], app.Ports)
	}
	for name, service := range reread.Services {
		if service.Pooled {
			expect(name, "port", planned.ServicePorts[name], service.Ports)
		}
	}
}

// Refuses checks that each text fails with its phrase.
func Refuses(t *testing.T, reader manifest.Reader, phraseToText map[string]string) {
	t.Helper()
	for phrase, text := range phraseToText {
		if _, err := reader.Read(text); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error is %v, want %q, for\n%.300s", err, phrase, text)
		}
	}
}

// Fuzz checks that any text is refused with its line, or else reads. One that
// plans has to make the round trip.
func Fuzz(f *testing.F, reader manifest.Reader, cases []Case, refusals map[string]string) {
	const longestSeed = 4 << 10
	seeds := slices.Sorted(maps.Values(refusals))
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	for _, seed := range seeds {
		f.Add(seed[:min(len(seed), longestSeed)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := reader.Read(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		if allocation, err := Plan(m); err == nil {
			if _, err := reader.Write(text, allocation); err == nil || !strings.Contains(err.Error(), " cannot be ") {
				RoundTrip(t, reader, text)
			}
		}
	})
}

// Benchmark reads and writes 0.5 MB and 5 MB of a text, repeated with each
// "NAME" in it made different.
func Benchmark(b *testing.B, reader manifest.Reader, template string) {
	for _, size := range []int{500_000, 5_000_000} {
		var built strings.Builder
		for i := 0; built.Len() < size; i++ {
			built.WriteString(strings.ReplaceAll(template, "NAME", fmt.Sprint("name-", i)))
		}
		text := built.String()
		m, err := reader.Read(text)
		if err != nil {
			b.Fatal(err)
		}
		allocation, err := Plan(m)
		if err != nil {
			b.Fatal(err)
		}
		measure := func(name string, work func() error) {
			b.Run(fmt.Sprintf("%s/%gMB", name, float64(size)/1e6), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("read", func() error { _, err := reader.Read(text); return err })
		measure("write", func() error { _, err := reader.Write(text, allocation); return err })
	}
}
