package ports_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

func TestParseReadsTextAsPeopleWriteIt(t *testing.T) {
	const want = "80,443,8000-9000"
	for _, text := range []string{
		"80,443,8000-9000",
		" 8000 - 9000 , 443,80, ",
		"80\r\n443\r\n8000-9000\r\n",
		"\uFEFF80;443;8000\u00a0–\u00a09000",
		"[80-80, 443-443, 8000-8500, 8400-9000]",
		"80,443,8000\u20109000",
		"80,443,8000\u20119000",
		"80,443,8000 \u2212 9000",
		"80,443,8000:9000",
		"80,443,8000 : 9000",
		"80 443\t8000-8999,9000,,0080",
	} {
		if set, err := ports.Parse(text); err != nil || set.String() != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, set, err, want)
		}
	}
	if set, err := ports.Parse(" "); err != nil || !set.Empty() {
		t.Errorf("blank text = %q, %v; want the empty set", set, err)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"0":                    "out of range",
		"1-65536":              "out of range",
		"99999999999999999999": "out of range",
		"9000-8000":            `write "8000-9000"`,
		"80,http":              `"http" is not a port`,
		"80-":                  `"80-" is not a port`,
		"-80":                  `"-80" is not a port`,
		"1-2-3":                `"1-2-3" is not a port`,
		"80.0":                 `"80.0" is not a port`,
		"+80":                  `"+80" is not a port`,
		"10.0.0.1:80":          "is not a port",
		":80":                  "is not a port",
		"8080:80":              "runs backwards",
		"8,080":                "thousands separator",

		strings.Repeat("1,", ports.MaxTextLength): "over 4 MB",
	} {
		if _, err := ports.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q) = %v; want an error with %q", text, err, want)
		}
	}
}

func TestProtocols(t *testing.T) {
	for text, want := range map[string]string{"": "", "TCP": "tcp", "udp, Tcp": "tcp,udp", "sctp,udp,udp": "udp,sctp"} {
		if got, err := ports.ParseProtocols(text); err != nil || got.String() != want {
			t.Errorf("ParseProtocols(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	if _, err := ports.ParseProtocols("tcp,http"); err == nil || !strings.Contains(err.Error(), `"http"`) {
		t.Errorf("an unknown protocol gave %v", err)
	}
}

// TestSetAgreesWithAList works at both ends of the range, and across word boundaries.
func TestSetAgreesWithAList(t *testing.T) {
	const width = 200
	rapid.Check(t, func(t *rapid.T) {
		lowest := rapid.SampledFrom([]int{1, ports.Max - width + 1}).Draw(t, "lowest")
		blocks := rapid.Custom(func(t *rapid.T) ports.Block {
			first := rapid.IntRange(lowest, lowest+width-1).Draw(t, "first")
			return ports.Between(first, rapid.IntRange(first, min(first+70, lowest+width-1)).Draw(t, "last"))
		})
		added, removed := rapid.SliceOf(blocks).Draw(t, "added"), rapid.SliceOfN(blocks, 0, 3).Draw(t, "removed")
		set := ports.SetOf(added...).Minus(ports.SetOf(removed...))

		var list []int
		for number := lowest; number < lowest+width; number++ {
			has := func(block ports.Block) bool { return block.Has(number) }
			if slices.ContainsFunc(added, has) && !slices.ContainsFunc(removed, has) {
				list = append(list, number)
			}
		}
		reread, err := ports.Parse(set.String())
		if err != nil || !slices.Equal(slices.Collect(reread.All()), list) || set.Len() != len(list) {
			t.Fatalf("the set is %q (%v), want %v", set, err, list)
		}

		other := blocks.Draw(t, "other")
		if set.Overlaps(ports.SetOf(other)) != slices.ContainsFunc(list, other.Has) {
			t.Fatalf("%q is wrong about whether it has any of %v", set, other)
		}
		joined := ports.SetOf(other)
		joined.AddAll(set)
		if want := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(list), other.All())))); !slices.Equal(slices.Collect(joined.All()), want) {
			t.Fatalf("%v and %q together are %q", other, set, joined)
		}

		size := rapid.IntRange(1, 80).Draw(t, "size")
		var fits []ports.Block
		for i, start := range list {
			block := ports.Block{Start: start, Size: size}
			fitting := i+size <= len(list) && list[i+size-1] == block.Last()
			if fitting {
				fits = append(fits, block)
			}
			if set.Covers(block) != fitting || set.Nth(i) != start {
				t.Fatalf("%q is wrong about %v, its number %d", set, block, i)
			}
		}
		first, foundFirst := set.FirstFit(0, size)
		last, foundLast := set.LastFit(ports.Max, size)
		if foundFirst != (fits != nil) || foundLast != foundFirst || foundFirst && (first != fits[0] || last != fits[len(fits)-1]) {
			t.Fatalf("%q fits %v and %v, want the ends of %v", set, first, last, fits)
		}
	})
}
