package allocator_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

var (
	flat        = allocator.UniquePer{}
	perAddress  = allocator.UniquePer{Address: true}
	perProtocol = allocator.UniquePer{Protocol: true}
	perBoth     = allocator.UniquePer{Address: true, Protocol: true}
	rules       = []allocator.UniquePer{perBoth, perAddress, perProtocol, flat}
)

// on returns a use. Addresses are separated by spaces.
func on(protocols ports.Protocols, addresses string) allocator.Use {
	return allocator.Use{Protocols: protocols, Addresses: strings.Fields(addresses)}
}

func TestClash(t *testing.T) {
	const none = "no clash"
	for name, c := range map[string]struct {
		rule allocator.UniquePer
		a, b allocator.Use
		want string
	}{
		"a flat pool shares nothing":      {flat, on(ports.TCP, "a"), on(ports.UDP, "b"), ""},
		"other addresses":                 {perAddress, on(ports.TCP, "a c"), on(ports.TCP, "b d"), none},
		"the first address in common":     {perAddress, on(ports.TCP, "a c d"), on(ports.UDP, "c d"), "c"},
		"every address meets any":         {perAddress, on(ports.TCP, ""), on(ports.TCP, "b c"), "b"},
		"every address meets itself":      {perAddress, on(ports.TCP, ""), on(ports.TCP, ""), ""},
		"other protocols":                 {perProtocol, on(ports.TCP, "a"), on(ports.UDP|ports.SCTP, "a"), none},
		"a protocol in common":            {perProtocol, on(ports.TCP|ports.UDP, "a"), on(ports.UDP, "b"), ""},
		"every protocol meets any":        {perProtocol, on(0, ""), on(ports.SCTP, ""), ""},
		"both, on one address":            {perBoth, on(ports.TCP, "a"), on(ports.UDP, "a"), none},
		"both, with one protocol":         {perBoth, on(ports.TCP, "a"), on(ports.TCP, "b"), none},
		"both, with everything in common": {perBoth, on(ports.TCP, "a b"), on(ports.TCP, "b"), "b"},
	} {
		for _, pair := range [][2]allocator.Use{{c.a, c.b}, {c.b, c.a}} {
			got, clash := c.rule.Clash(pair[0], pair[1])
			if !clash {
				got = none
			}
			if got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

// TestOccupancyAgreesWithAList works at both ends of the range, and across pages.
func TestOccupancyAgreesWithAList(t *testing.T) {
	type added struct {
		who   int
		block ports.Block
		use   allocator.Use
	}
	uses := rapid.Custom(func(t *rapid.T) allocator.Use {
		return on(ports.Protocols(rapid.IntRange(0, 7).Draw(t, "protocols")), oneOf(t, "a", "b", "a b", "b c", ""))
	})
	rapid.Check(t, func(t *rapid.T) {
		const width = 140
		lowest := oneOf(t, 1, 449, ports.Max-width+1)
		var occupancy allocator.Occupancy[int]
		var list []added
		drawBlock := func() ports.Block {
			first := lowest + oneOf(t, 0, 62, 63, 64, 70, width-1)
			return ports.Between(first, min(first+oneOf(t, 0, 0, 1, 70, width), lowest+width-1))
		}
		for range 12 {
			if len(list) > 0 && oneOf(t, false, false, true) {
				gone := oneOf(t, list...)
				occupancy.Remove(gone.who, gone.block)
				list = slices.DeleteFunc(list, func(a added) bool { return a.who == gone.who && a.block == gone.block })
			} else {
				a := added{oneOf(t, 1, 2, 3), drawBlock(), uses.Draw(t, "use")}
				occupancy.Add(a.who, a.block, a.use)
				list = append(list, a)
			}

			rule, use := oneOf(t, rules...), uses.Draw(t, "asked")
			var used, clashing ports.Set
			for number := lowest; number < lowest+width; number++ {
				occupants := []allocator.Occupant[int]{}
				for _, a := range list {
					if a.block.Has(number) {
						occupants = append(occupants, allocator.Occupant[int]{Who: a.who, Use: a.use})
						used.Add(ports.One(number))
						if _, clash := rule.Clash(use, a.use); clash {
							clashing.Add(ports.One(number))
						}
					}
				}
				if got := occupancy.At(number); !reflect.DeepEqual(got, occupants) {
					t.Fatalf("%d has %v, want %v", number, got, occupants)
				}
			}
			asked := drawBlock()
			var met, wantMet []string
			for _, a := range list {
				if address, clash := rule.Clash(use, a.use); clash && a.block.Intersect(asked).Size > 0 {
					wantMet = append(wantMet, fmt.Sprint(a.who, a.block.Intersect(asked), address))
				}
			}
			for m := range occupancy.Meetings(rule, asked, use) {
				met = append(met, fmt.Sprint(m.Who, m.Block, m.Address))
			}
			slices.Sort(met)
			slices.Sort(wantMet)
			if !slices.Equal(met, wantMet) {
				t.Fatalf("%s meets %q, want %q", asked, met, wantMet)
			}
			got := occupancy.Clashing(rule, use)
			if got.String() != clashing.String() {
				t.Fatalf("%s clash, want %s", got, clashing)
			}
			got.Remove(got.Span()) // It is the caller's to change.
			if occupancy.Numbers().String() != used.String() {
				t.Fatalf("%s are used, want %s", occupancy.Numbers(), used)
			}
		}
	})
}

// loadFleet indexes apps of four ports of a size, each on three of apps/10 addresses.
func loadFleet(apps, size int) {
	var occupancy allocator.Occupancy[int]
	for app := range apps {
		use := allocator.Use{Protocols: ports.TCP}
		for replica := range 3 {
			use.Addresses = append(use.Addresses, fmt.Sprint("host-", (app*7+replica*13)%(apps/10)))
		}
		slices.Sort(use.Addresses)
		for port := range 4 {
			occupancy.Add(app, ports.Block{Start: 20000 + (app*4+port)*7919%12000, Size: size}, use)
		}
	}
}

func TestWideBlocksTakeNoEntryForEachNumber(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	loadFleet(500, 10_000)
	runtime.ReadMemStats(&after)
	if perNumber := float64(after.TotalAlloc-before.TotalAlloc) / (500 * 4 * 10_000); perNumber > 2 {
		t.Errorf("each number took %.1f bytes", perNumber)
	}
}

func BenchmarkOccupancyOfAFleet(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		loadFleet(20_000, 1)
	}
}

// BenchmarkOccupancyOfOneNumber checks, adds and removes apps that all have 9100,
// each on its own address. The time for each app should not grow with their count.
func BenchmarkOccupancyOfOneNumber(b *testing.B) {
	for _, apps := range []int{2000, 20_000} {
		uses, block := make([]allocator.Use, apps), ports.One(9100)
		for app := range uses {
			uses[app] = on(ports.TCP, fmt.Sprint("host-", app))
		}
		b.Run(fmt.Sprint(apps), func(b *testing.B) {
			for b.Loop() {
				var occupancy allocator.Occupancy[int]
				for app, use := range uses {
					for meeting := range occupancy.Meetings(perAddress, block, use) {
						b.Fatalf("app %d meets %v", app, meeting)
					}
					occupancy.Add(app, block, use)
				}
				for app := range uses {
					occupancy.Remove(app, block)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*apps), "ns/app")
		})
	}
}

func BenchmarkOccupancyOfAFlatPool(b *testing.B) {
	for b.Loop() {
		var occupancy allocator.Occupancy[int]
		for app := range 60_000 {
			occupancy.Add(app, ports.One(1+app*7919%ports.Max), allocator.Use{Protocols: ports.TCP})
		}
	}
}
