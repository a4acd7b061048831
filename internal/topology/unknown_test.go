package topology_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// TestMain seeds the properties. The same flags on the command line win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Terraform plans again at apply, and fails if anything that was known has changed.
func TestAppPlanAgreesWithApply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := validApps.Draw(t, "app").config()
		partial := hide(t, config)
		early := planApp(partial, nil)
		late := planApp(config, early.result.Grants)
		if misplacedTrust(partial, config) && anyKnown(early.outputs.HostPorts) {
			early.outputs.HostPorts.Unknown, early.outputs.Env.Unknown = true, true
		}
		early.expectToAgree(t, late, partial)
	})
}

func TestServicePlanAgreesWithApply(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		shorthand := validServices(t).Draw(rt, "service")
		config := shorthand.config(t)
		var earlyApps []maybe.Of[topology.AppSummary]
		for i, a := range shorthand.apps {
			partial := a.config()
			if hidden := hide(rt, partial); rapid.Bool().Draw(rt, "hide app") && !misplacedTrust(hidden, partial) {
				partial = hidden
			}
			early := planApp(partial, nil)
			earlyApps = append(earlyApps, summary(partial, hide(rt, pairs(a.labels)), early.outputs))
			config.Apps.Value[i] = summary(a.config(), pairs(a.labels), planApp(a.config(), early.result.Grants).outputs)
		}
		if planService(config, nil).problems.Failed() {
			return // The apps' ports, picked in another order, no longer suit the service.
		}
		partial := config
		partial.Apps.Value = earlyApps
		partial = hide(rt, partial)

		early := planService(partial, nil)
		late := planService(config, early.result.Grants)
		for name, grant := range early.result.Grants {
			if early.outputs.Listeners.Value[name].Size.Unknown && late.result.Grants[name].Size > grant.Size && grant.Size == 1 && grant.Start >= 1000 {
				return // A port whose apps are unknown is placed as a single port.
			}
		}
		early.expectToAgree(rt, late, partial)
	})
}

func TestHostPortIsKnownWhenItsOwnArgumentsAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := validApps.Draw(t, "app").config()
		partial, hidden := config, hide(t, config)
		partial.Addresses, partial.Ports.Value = hidden.Addresses, maps.Clone(config.Ports.Value)
		for name, entry := range config.Ports.Value {
			if values := hidden.Ports.Value[name].Value; values != nil {
				values["sidecar"] = entry.Value["sidecar"] // It decides which ports there are.
				values["follows"] = entry.Value["follows"] // It may tie any two together.
				partial.Ports.Value[name] = maybe.Known(values)
			}
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(config.Ports.Value)), follows) {
			return // Then one port's arguments decide another's number.
		}
		mappings := planApp(partial, nil).outputs.Mappings.Value
		for name, entry := range partial.Ports.Value {
			known := !slices.Contains(slices.Collect(maps.Values(entry.Value)), maybe.Unknown[string]())
			if mapping, exists := mappings[name]; known && (!exists || mapping.HostPort.Unknown || mapping.ContainerPort.Unknown) {
				t.Fatalf("%s hides port %s", show(reflect.ValueOf(partial)), name)
			}
		}
	})
}

func follows(entry maybe.Of[map[string]maybe.String]) bool { return entry.Value["follows"].Value != "" }

func TestServicePortIsKnownWhateverTheAddressesAndLabels(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		shorthand := validServices(t).Draw(rt, "service")
		shorthand.ports += ";" // The labels decide which derived ports there are.
		shorthand.poolless, shorthand.contiguous = false, false
		config := shorthand.config(t)
		if planService(config, nil).problems.Failed() {
			return
		}
		for i := range config.Apps.Value {
			app := &config.Apps.Value[i].Value
			app.Labels, app.Addresses = maybe.Unknown[map[string]maybe.String](), hide(rt, app.Addresses)
		}
		if got := planService(config, nil); got.problems.Failed() || strings.Contains(show(reflect.ValueOf(got.outputs.ServicePorts)), "?") {
			rt.Fatalf("planned %s: %v", show(reflect.ValueOf(got.outputs.ServicePorts)), got.problems)
		}
	})
}

func (p plan[Outputs]) expectToAgree(t *rapid.T, late plan[Outputs], partial any) {
	given := show(reflect.ValueOf(partial))
	if p.problems.Failed() || late.problems.Failed() {
		t.Fatalf("given %s\nthe plan had %v\nand the apply %v", given, p.problems, late.problems)
	}
	planned, applied := reflect.ValueOf(p.outputs), reflect.ValueOf(late.outputs)
	if !agrees(planned, applied) || strings.Contains(show(applied), "?") {
		t.Fatalf("  given %s\nplanned %s\napplied %s", given, show(planned), show(applied))
	}
}

// agrees is Terraform's rule: the same keys, lengths and values, wherever they were known.
func agrees(early, late reflect.Value) bool {
	switch kind := early.Kind(); {
	case isMaybe(early):
		return early.FieldByName("Unknown").Bool() || agrees(early.FieldByName("Value"), late.FieldByName("Value"))
	case kind == reflect.Struct:
		for field, value := range early.Fields() {
			if !agrees(value, late.FieldByIndex(field.Index)) {
				return false
			}
		}
	case early.IsZero() || late.IsZero():
		return early.IsZero() == late.IsZero()
	case kind == reflect.Pointer:
		return agrees(early.Elem(), late.Elem())
	case kind == reflect.Slice, kind == reflect.Map:
		if early.Len() != late.Len() {
			return false
		}
		for key, value := range early.Seq2() {
			if kind == reflect.Slice && !agrees(value, late.Index(int(key.Int()))) ||
				kind == reflect.Map && (!late.MapIndex(key).IsValid() || !agrees(value, late.MapIndex(key))) {
				return false
			}
		}
	default:
		return early.Equal(late)
	}
	return true
}

func anyKnown(numbers topology.Numbers) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(numbers.Value)), func(number maybe.Int) bool { return !number.Unknown })
}

// misplacedTrust reports whether an unknown host_port or container_port turns
// out to be no number, which a plan has to assume that it is.
func misplacedTrust(partial, config topology.AppConfig) bool {
	for name, entry := range partial.Ports.Value {
		for key, lowest := range map[string]int{"host_port": 0, "container_port": 1} {
			number, err := strconv.Atoi(config.Ports.Value[name].Value[key].Value)
			if entry.Value[key].Unknown && (err != nil || number < lowest) {
				return true
			}
		}
	}
	return false
}

// hide returns a copy of a configuration with some parts unknown.
func hide[T any](t *rapid.T, config T) T {
	hidden := reflect.New(reflect.TypeFor[T]()).Elem()
	// rapid's own numbers favour the ends of a range, and would hide nearly all or nothing.
	random, odds := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), oneOf(t, 12, 6, 30)
	hideInto(func() bool { return random.IntN(odds) == 0 }, reflect.ValueOf(config), hidden)
	return hidden.Interface().(T)
}

func hideInto(seldom func() bool, from, into reflect.Value) {
	into.Set(from)
	switch kind := from.Kind(); {
	case isMaybe(from) && seldom():
		into.SetZero()
		into.FieldByName("Unknown").SetBool(true)
	case from.Type() == reflect.TypeFor[topology.AppSummary](): // Planning the app has made it.
	case kind == reflect.Struct:
		for i := range from.NumField() {
			hideInto(seldom, from.Field(i), into.Field(i))
		}
	case kind == reflect.Slice && !from.IsNil():
		into.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			hideInto(seldom, from.Index(i), into.Index(i))
		}
	case kind == reflect.Map && !from.IsNil():
		into.Set(reflect.MakeMap(from.Type()))
		keys := from.MapKeys()
		slices.SortFunc(keys, func(x, y reflect.Value) int { return strings.Compare(x.String(), y.String()) })
		for _, key := range keys {
			element := reflect.New(from.Type().Elem()).Elem()
			hideInto(seldom, from.MapIndex(key), element)
			into.SetMapIndex(key, element)
		}
		if named, isEntries := into.Interface().(map[string]maybe.Of[map[string]maybe.String]); isEntries && seldom() {
			named["null"] = pairs("?") // It turns out to be no entry.
		}
	}
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// drawEntries returns some of the names, each with a value for every key.
func drawEntries(t *rapid.T, names []string, keys ...string) (lines []string) {
	for _, line := range rapid.Permutation(names).Draw(t, "names")[:oneOf(t, 2, 3, 0, 1)] {
		for _, key := range keys {
			name, choices, _ := strings.Cut(key, "=")
			line += fmt.Sprintf(" %s=%s", name, oneOf(t, strings.Split(choices, "|")...))
		}
		lines = append(lines, line)
	}
	return lines
}

var validApps = rapid.Custom(func(t *rapid.T) app {
	a := app{
		name: oneOf(t, "a", "b", "c"), network: oneOf(t, "bridge", "container", "host"), poolless: oneOf(t, false, false, false, true),
		labels: oneOf(t, "tier=web", "tier=web", "tier=db", ""), addresses: oneOf(t, "127.0.0.2", "127.0.0.3,::1", ""), roles: oneOf(t, "", "", "web"),
	}
	valid := func() bool { return !planApp(a.config(), nil).problems.Failed() }
	addValid(&a.ports, valid, drawEntries(t, []string{"http", "dns", "http-proxy", "ready-check", "81"},
		"container_port=80||80|81|0", "host_port=|||0|90|none", "size=|||2", "max_size=||||3", "protocol=|||udp|tcp,udp", "bind=|||loopback", "sidecar=|||true",
		"align=||||4", "role=||||web", "follows=|||||http|dns offset=10|http offset=-100"))
	addValid(&a.checks, valid, drawEntries(t, []string{"ready", "http", "live"},
		"port=80|http|dns||81", "type=|||grpc|https", "path=|/up|up", "expose=||true"))
	return a
})

// addValid adds the entries that leave a configuration valid, since few wholly random ones are.
func addValid(argument *string, valid func() bool, lines []string) {
	for _, line := range lines {
		before := *argument
		*argument += ";" + line
		if !valid() {
			*argument = before
		}
	}
}

func validServices(tb testing.TB) *rapid.Generator[service] {
	return rapid.Custom(func(t *rapid.T) service {
		s := service{
			apps:     rapid.SliceOfN(validApps, 1, 3).Draw(t, "apps"),
			selector: oneOf(t, "", "tier=web"), poolless: oneOf(t, false, false, true),
			allowNoBackends: oneOf(t, false, true), contiguous: oneOf(t, false, false, true),
		}
		valid := func() bool { return !planService(s.config(tb), nil).problems.Failed() }
		addValid(&s.ports, valid, drawEntries(t, []string{"http", "dns", "80"}, "port=|||70|0", "target=||http|80|81", "size=|||1|2", "max_size=||||3", "protocol=|||tcp|udp|tcp,udp",
			"align=||||2", "follows=|||||http offset=2|dns offset=1"))
		if !valid() {
			t.Skip("the apps do not suit the service")
		}
		return s
	})
}
