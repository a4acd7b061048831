package routes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/routes"
)

var anyListeners = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) routes.Listener {
	backends := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) routes.Backend {
		b := backend("a", rapid.IntRange(1, 2).Draw(t, "port"), rapid.SliceOfN(rapid.SampledFrom([]string{"h", "i", "j"}), 0, 3).Draw(t, "addresses")...)
		b.Probe.Value = rapid.SampledFrom([]*routes.Probe{{}, {Port: new(2)}, {Path: "/"}, nil}).Draw(t, "probe")
		return b
	}), 0, 3).Draw(t, "backends")
	protocol := rapid.SampledFrom([]string{"tcp", "udp", "tcp,udp"}).Draw(t, "protocol")
	return listener(protocol, rapid.IntRange(1, 30).Draw(t, "port"), rapid.IntRange(1, 4).Draw(t, "size"), backends...)
}), 1, 4)

func TestRoutesAreEveryPathFromAFrontPortToAnAddress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		listeners := anyListeners.Draw(t, "listeners")
		want, clash := map[string]map[string]bool{}, false
		for _, l := range listeners {
			for protocol := range strings.SplitSeq(l.Protocol, ",") {
				for offset := range *l.Size {
					key := fmt.Sprint(protocol, "/", l.Port.Value+offset)
					clash = clash || want[key] != nil
					want[key] = map[string]bool{}
					for _, b := range l.Backends.Value {
						for _, address := range b.Addresses.Value {
							want[key][fmt.Sprint(address.Value, ":", b.Port.Value+offset)] = true
						}
					}
				}
			}
		}

		all, problems := routes.Of(services(listeners...), routes.Options{})
		if problems.Failed() != clash {
			t.Fatalf("a clash is %v, and the problems are %v", clash, problems)
		}
		got := map[string]map[string]bool{}
		for key, route := range all.Value {
			got[key] = map[string]bool{}
			for _, target := range route.Targets.Value {
				got[key][fmt.Sprint(target.Address.Value, ":", target.Port)] = true
			}
		}
		if diff := cmp.Diff(want, got); !clash && diff != "" {
			t.Fatal(diff)
		}
	})
}

// Terraform fails an apply that changes what the plan knew.
func TestWhatAPlanKnowsOfARouteStaysTrue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := anyListeners.Draw(t, "listeners")[0]
		partial := whole
		partial.Backends.Value = slices.Clone(whole.Backends.Value)
		for i := range partial.Backends.Value {
			b := &partial.Backends.Value[i]
			b.Port = maybe.UnknownIf(rapid.Bool().Draw(t, "port"), b.Port.Value)
			b.Probe = maybe.UnknownIf(rapid.Bool().Draw(t, "probe"), b.Probe.Value)
			b.Addresses = maybe.UnknownIf(rapid.Bool().Draw(t, "addresses"), b.Addresses.Value)
		}

		planned, _ := routes.Of(services(partial), routes.Options{})
		applied, _ := routes.Of(services(whole), routes.Options{})
		for key, want := range applied.Value {
			got := planned.Value[key]
			want.TargetPort = maybe.UnknownIf(got.TargetPort.Unknown, want.TargetPort.Value)
			want.Probe = maybe.UnknownIf(got.Probe.Unknown, want.Probe.Value)
			want.Targets = maybe.UnknownIf(got.Targets.Unknown, want.Targets.Value)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
