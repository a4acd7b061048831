package routes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/routes"
)

// In these helpers, the port -1 and the address "?" are unknown.
const unknownPort = -1

func backend(app string, port int, addresses ...string) routes.Backend {
	b := routes.Backend{App: app, Port: maybe.UnknownIf(port == unknownPort, port), Addresses: maybe.Known([]maybe.String{})}
	for _, address := range addresses {
		b.Addresses.Value = append(b.Addresses.Value, maybe.UnknownIf(address == "?", address))
	}
	return b
}

func probed(port int, probe routes.Probe) routes.Backend {
	b := backend("", port)
	b.Probe = maybe.Known(&probe)
	return b
}

func listener(protocol string, port, size int, backends ...routes.Backend) routes.Listener {
	return routes.Listener{
		Port: maybe.UnknownIf(port == unknownPort, port), Size: &size, Protocol: protocol,
		Backends: maybe.Known(append([]routes.Backend{}, backends...)),
	}
}

// services gives each listener a service of its own: s0, s1 and so on.
func services(listeners ...routes.Listener) routes.Services {
	all := map[string]maybe.Of[routes.Service]{}
	for i, l := range listeners {
		all[fmt.Sprint("s", i)] = maybe.Known(routes.Service{Listeners: map[string]routes.Listener{"p": l}})
	}
	return maybe.Known(all)
}

func behind80(backends ...routes.Backend) routes.Services {
	return services(listener("", 80, 1, backends...))
}

func only(service maybe.Of[routes.Service]) routes.Services {
	return maybe.Known(map[string]maybe.Of[routes.Service]{"s0": service})
}

func show[T any](value maybe.Of[T], text func(T) string) string {
	if value.Unknown {
		return "?"
	}
	return text(value.Value)
}

func plain[T any](value T) string { return fmt.Sprint(value) }

// describe writes each route as its key, target port, probe and targets.
func describe(all map[string]routes.Route) string {
	probe := func(p *routes.Probe) string {
		switch {
		case p == nil:
			return "-"
		case p.Port == nil:
			return p.Type + ":own" + p.Path
		}
		return fmt.Sprintf("%s:%d%s", p.Type, *p.Port, p.Path)
	}
	targets := func(targets map[string]routes.Target) string {
		if targets == nil {
			return "null"
		}
		var texts []string
		for _, key := range slices.Sorted(maps.Keys(targets)) {
			texts = append(texts, key+"="+show(targets[key].Address, plain))
		}
		return fmt.Sprint(texts)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		route := all[key]
		lines = append(lines, fmt.Sprintf("%s %s %s %s", key, show(route.TargetPort, plain), show(route.Probe, probe), show(route.Targets, targets)))
	}
	return strings.Join(lines, "; ")
}

func TestRoutes(t *testing.T) {
	up := routes.Probe{Path: "/up"}
	on := func(port int) routes.Probe { return routes.Probe{Port: &port, Type: " HTTPS"} }
	named := routes.Options{AddressNames: map[string][]string{"a": {"x", "y"}, "absent": {"z"}}}
	unknownList := routes.Backend{App: "a", Port: maybe.Known(1), Addresses: maybe.Unknown[[]maybe.String]()}
	for name, c := range map[string]struct {
		services routes.Services
		options  routes.Options
		want     string
	}{
		"a block on two protocols": {services: services(listener("UDP, tcp", 80, 2, backend("a", 90, "h"))),
			want: "tcp/80 90 - [h:90=h]; tcp/81 91 - [h:91=h]; udp/80 90 - [h:90=h]; udp/81 91 - [h:91=h]"},
		"two protocols share a number": {services: services(listener("", 80, 1), listener("sctp", 80, 1)), want: "sctp/80 0 - []; tcp/80 0 - []"},
		"one target for all spellings": {services: behind80(backend("a", 1, "[0::1]", " Host.\n", "0.0.0.0"), backend("b", 1, "::1", "host")),
			want: "tcp/80 1 - [0.0.0.0:1=0.0.0.0 [::1]:1=::1 host:1=host]"},
		"backends on two ports":     {services: behind80(backend("a", 1, "h"), backend("b", 2, "h")), want: "tcp/80 0 - [h:1=h h:2=h]"},
		"addresses left out":        {services: behind80(routes.Backend{Port: maybe.Known(1)}, backend("b", 1, "h")), want: "tcp/80 1 - null"},
		"the same port is allowed":  {services: behind80(backend("a", 80)), options: routes.Options{TargetPort: "same"}, want: "tcp/80 80 - []"},
		"a shared port is allowed":  {services: behind80(backend("a", 1), backend("b", 1)), options: routes.Options{TargetPort: "shared"}, want: "tcp/80 1 - []"},
		"a probe's defaults":        {services: behind80(probed(1, routes.Probe{Path: "up"})), want: "tcp/80 1 http:1/up []"},
		"a probe with no path":      {services: behind80(probed(1, routes.Probe{})), want: "tcp/80 1 tcp:1 []"},
		"probes on one port":        {services: behind80(probed(1, on(9)), probed(2, on(9))), want: "tcp/80 0 https:9/ []"},
		"probes on own ports":       {services: services(listener("", 80, 2, probed(1, up), probed(5, up))), want: "tcp/80 0 http:own/up []; tcp/81 0 - []"},
		"a block keeps a probe":     {services: services(listener("", 80, 2, probed(1, up))), want: "tcp/80 1 http:1/up []; tcp/81 2 http:1/up []"},
		"probes on other ports":     {services: behind80(probed(1, on(8)), probed(1, on(9))), want: "tcp/80 1 - []"},
		"probes of other paths":     {services: behind80(probed(1, up), probed(1, routes.Probe{Path: "/"})), want: "tcp/80 1 - []"},
		"probes of other types":     {services: behind80(probed(1, routes.Probe{}), probed(1, routes.Probe{Type: "grpc"})), want: "tcp/80 1 - []"},
		"a backend without a probe": {services: behind80(probed(1, up), backend("b", 1)), want: "tcp/80 1 - []"},
		"an unknown address":        {services: services(listener("", 80, 1, backend("a", 1, "h", "?")), listener("", 81, 1)), want: "tcp/80 1 - ?; tcp/81 0 - []"},
		"an unknown list":           {services: behind80(unknownList), want: "tcp/80 1 - ?"},
		"a named, unknown address":  {services: behind80(backend("a", 1, "h", "?")), options: named, want: "tcp/80 1 - [[a:x]:1=h [a:y]:1=?]"},
		"a named, unknown list":     {services: behind80(unknownList), options: named, want: "tcp/80 1 - [[a:x]:1=? [a:y]:1=?]"},
		"an unknown backend port":   {services: behind80(probed(1, up), probed(unknownPort, up)), options: routes.Options{TargetPort: "shared"}, want: "tcp/80 ? ? ?"},
		"unknown backends":          {services: services(routes.Listener{Port: maybe.Known(80), Backends: maybe.Unknown[[]routes.Backend]()}), want: "tcp/80 ? ? ?"},
		"an unknown front port":     {services: services(listener("", unknownPort, 1, backend("a", 1))), options: routes.Options{TargetPort: "same"}, want: "?"},
		"an unknown service":        {services: only(maybe.Unknown[routes.Service]()), want: "?"},
		"unknown services":          {services: routes.Services{Unknown: true}, want: "?"},
	} {
		got, problems := routes.Of(c.services, c.options)
		if text := show(got, describe); text != c.want || problems != nil {
			t.Errorf("%s: got %s %v, want %s", name, text, problems, c.want)
		}
	}
}

func TestARouteNamesItsSource(t *testing.T) {
	got, _ := routes.Of(only(maybe.Known(routes.Service{
		SessionAffinity: maybe.Known("Client_IP"),
		Listeners:       map[string]routes.Listener{"dns": listener("udp", 53, 1, backend("", 5353, "h"))},
	})), routes.Options{})
	want := routes.Route{
		Service: "s0", Name: "dns", Port: 53, Protocol: "udp", SessionAffinity: maybe.Known("client_ip"), TargetPort: maybe.Known(5353),
		Targets: maybe.Known(map[string]routes.Target{"h:5353": {App: "app", Name: "h", Address: maybe.Known("h"), Port: 5353}}),
	}
	if diff := cmp.Diff(want, got.Value["udp/53"]); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	names := func(names ...string) routes.Options {
		return routes.Options{AddressNames: map[string][]string{"a": names}}
	}
	for want, c := range map[string]struct {
		services routes.Services
		options  routes.Options
	}{
		`services.s0: It has no listeners`:                                      {services: only(maybe.Known(routes.Service{}))},
		`services.s0.session_affinity: "cookie" is not one of`:                  {services: only(maybe.Known(routes.Service{SessionAffinity: maybe.Known("cookie"), Listeners: map[string]routes.Listener{}}))},
		`services.s0.listeners.p: It has no backends`:                           {services: services(routes.Listener{Port: maybe.Known(80)})},
		`p: Its port is 0, with size 1`:                                         {services: services(listener("", 0, 1))},
		`p: Its port is 80, with size 0`:                                        {services: services(listener("", 80, 0))},
		`p: A backend's port is 65535, with size 2`:                             {services: services(listener("", 80, 2, backend("a", 65535)))},
		`p: "http" is not a transport protocol`:                                 {services: services(listener("http", 80, 1))},
		`p: "h:80" is not an IP address`:                                        {services: behind80(backend("a", 1, "?", "h:80"))},
		`p: "h;\n}" is not an IP address`:                                       {services: behind80(backend("a", 1, "h;\n}"))},
		`p.probe: Its port is 0`:                                                {services: behind80(probed(1, routes.Probe{Port: new(0)}))},
		`p.probe.type: "smtp" is not one of`:                                    {services: behind80(probed(1, routes.Probe{Type: "smtp"}))},
		`s0.listeners.p: It needs udp/89, and so does port "p" of service "s1"`: {services: services(listener("udp", 89, 1), listener("tcp,udp", 80, 10), listener("", unknownPort, 1))},
		`services: They have 1040000 targets`:                                   {services: services(listener("tcp,udp", 1, 65000, backend("a", 1, strings.Split("abcdefgh", "")...)))},
		`p: It uses udp, and this load balancer carries only tcp`:               {services(listener("tcp,udp", unknownPort, 1)), routes.Options{Protocols: []string{"TCP"}}},
		`p: App "b" answers on 1 and app "c" on 2`:                              {behind80(backend("a", unknownPort), backend("b", 1), backend("c", 2)), routes.Options{TargetPort: "shared"}},
		`p: It forwards 80 to 81 of app "b"`:                                    {behind80(backend("a", 80), backend("b", 81)), routes.Options{TargetPort: "same"}},
		`p: Two of its apps are named "a"`:                                      {behind80(backend("a", 1, "h"), backend("a", 1, "i")), names("x")},
		`Two of its apps are named`:                                             {behind80(backend("a", 1, "?"), backend("a", 1, "?")), names("x")},
		`address_names.a: It has 1 name, and the app's addresses number 2`:      {behind80(backend("a", 1, "h", "i")), names("x")},
		`address_names.a: Give names that are all different`:                    {options: names("x", "y", "x")},
		`and not empty`:                                 {options: names("")},
		`protocols: It is empty`:                        {options: routes.Options{Protocols: []string{}}},
		`protocols: "icmp" is not a transport protocol`: {options: routes.Options{Protocols: []string{"icmp"}}},
		`target_port: "one" is not one of`:              {options: routes.Options{TargetPort: "one"}},
	} {
		_, problems := routes.Of(c.services, c.options)
		if len(problems) != 1 || !strings.Contains(problems[0].Path.String()+": "+problems[0].Detail, want) {
			t.Errorf("got %v, want %s", problems, want)
		}
	}
}
