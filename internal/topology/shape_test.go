package topology_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

func TestAppShapes(t *testing.T) {
	const bus = "bus follows=client offset=10000"
	runAppCases(t, map[string]appCase{
		"align and role":     {app{ports: "a size=2 align=16; b role=web"}, want{"host_ports": "a=1008 b=50000"}},
		"the default role":   {app{roles: "web", ports: "a; b role=*"}, want{"host_ports": "a=50000 b=1000"}},
		"follows":            {app{ports: "client; " + bus}, want{"host_ports": "bus=11000 client=1000"}},
		"a proxy's port":     {app{ports: "a container_port=80 sidecar=true; admin follows=a-proxy offset=1"}, want{"host_ports": "a-proxy=1000 admin=1001"}},
		"with no pool":       {app{poolless: true, ports: "client host_port=6379; " + bus}, want{"host_ports": "bus=16379 client=6379"}},
		"on a host network":  {app{network: "host", ports: "client container_port=6379; " + bus + " container_port=16379"}, want{"host_ports": "bus=16379 client=6379"}},
		"with no host ports": {app{network: "container", ports: "client container_port=6379; " + bus + " container_port=16379"}, want{"host_ports": ""}},

		"a misspelt leader": {app{ports: "cleint; " + bus}, want{"error": `ports.bus.follows: Did you mean "cleint"?`}},
		"a private leader":  {app{network: "container", ports: "client container_port=6379; " + bus}, want{"error": `ports.bus.follows: "client" has no host port`}},
		"an offset alone":   {app{ports: "a offset=1"}, want{"error": "ports.a.offset: follows no port"}},
		"an offset too far": {app{ports: "a; b follows=a offset=70000"}, want{"error": "ports.b.offset: from -65534 to 65534"}},
		"align of zero":     {app{ports: "a align=0"}, want{"error": "ports.a.align: from 1 to 65535"}},
		"no role's name":    {app{ports: "a role=a,b"}, want{"error": "ports.a.role: not a valid name"}},

		"a leader that may be private": {app{network: "container", ports: "client container_port=?; " + bus}, want{"host_ports": "?"}},
	})
}

func TestServiceShapes(t *testing.T) {
	runServiceCases(t, map[string]serviceCase{
		"all three":         {service{ports: "rtp size=2 align=16; bus follows=rtp offset=-900; console role=web"}, want{"service_ports": "bus=108 console=50000 rtp=1008"}},
		"with no pool":      {service{poolless: true, ports: "a; b follows=a offset=1", apps: pods("a container_port=80; b container_port=90")}, want{"service_ports": "a=80 b=81"}},
		"a misspelt leader": {service{ports: "a; b follows=c offset=1"}, want{"error": `ports.b.follows: The ports are "a" and "b"`}},
	})
}

func TestMaxSize(t *testing.T) {
	runAppCases(t, map[string]appCase{
		"it places the block":     {app{ports: "a size=2 max_size=10; b"}, want{"host_ports": "a=1000 b=1010", "mappings": "a=(1000 1000 2 tcp * all -) b=(1010 1010 1 tcp * all -)"}},
		"and keeps room inside":   {app{ports: "a container_port=1010 max_size=5 host_port=none; b max_size=12"}, want{"host_ports": "b=1015"}},
		"whatever its size":       {app{ports: "a size=? max_size=10; b"}, want{"host_ports": "a=1000 b=1010"}},
		"if it is known":          {app{ports: "a max_size=?"}, want{"host_ports": "a=?"}},
		"too small":               {app{ports: "a size=3 max_size=2"}, want{"error": "ports.a.max_size: Raise max_size to at least 3"}},
		"zero":                    {app{ports: "a max_size=0"}, want{"error": "ports.a.max_size: from 1 to 65535"}},
		"past the end inside":     {app{ports: "a container_port=65535 max_size=2"}, want{"error": "ports.a.size: would end at 65536"}},
		"behind a sidecar":        {app{ports: "a container_port=80 sidecar=true max_size=2"}, want{"error": "ports.a.sidecar: a single TCP port"}},
		"a follower falls within": {app{ports: "a max_size=4; b follows=a offset=2"}, want{"error": "ports.b.offset: falls on ports.a"}},
	})
	runServiceCases(t, map[string]serviceCase{
		"a range ends at the last port in use": {
			service{contiguous: true, ports: "a size=2 max_size=10; b size=3 max_size=5"}, want{"service_ports": "a=1000 b=1010", "port_range": "1000-1012"},
		},
		"so it waits for the size":  {service{ports: "a size=? max_size=10"}, want{"service_ports": "a=1000", "port_range": "?"}},
		"unknown, as are its apps":  {service{ports: "a max_size=?", appsUnknown: true}, want{"service_ports": "a=?"}},
		"smaller than its target's": {service{ports: "a max_size=2", apps: pods("a container_port=80 size=3")}, want{"error": "ports.a.max_size: has size 3"}},
	})
}

func TestAddressesOfHostPorts(t *testing.T) {
	for a, want := range map[app]string{
		{addresses: "10.0.0.2, ::FFFF:10.0.0.1,10.0.0.1"}:      "[10.0.0.1 10.0.0.2]",
		{addresses: "2001:DB8:0:0::01,2001:db8::1"}:            "[2001:db8::1]",
		{addresses: "DB.Example.,db.example", network: "host"}: "[db.example]",

		{}:                                     "[]",
		{addresses: "a,0.0.0.0"}:               "[]",
		{addresses: "?,0:0::0"}:                "[]",
		{addresses: "?", network: "container"}: "[]",
		{addresses: "", network: "?"}:          "[]",

		{addresses: "a,?"}:             "[a] and unknown",
		{addresses: "a", network: "?"}: "[a] and unknown",
	} {
		addresses := planApp(a.config(), nil).request.Addresses
		got := fmt.Sprint(addresses.Value)
		if addresses.Unknown {
			got += " and unknown"
		}
		if got != want {
			t.Errorf("%+v takes %s, want %s", a, got, want)
		}
	}
}

// renamed plans an owner that has what another plan gave it, shifted by 500 so
// that a number which is kept differs from a new pick.
func renamed(before allocator.Result, request allocator.Request) string {
	request.Owned.Grants = map[string]allocator.Grant{}
	for name, grant := range before.Grants {
		grant.Start += 500
		request.Owned.Grants[name] = grant
	}
	result, problems := allocator.Allocate(pool, request, allocator.Neighbours{})
	numbers := map[string]maybe.Int{}
	for _, want := range request.Wants {
		numbers[want.Name] = result.Start(want.Name)
	}
	parts := []string{show(reflect.ValueOf(numbers))}
	for _, found := range problems {
		parts = append(parts, found.Summary)
	}
	return strings.Join(parts, "; ")
}

func TestRenamingAnAppsPort(t *testing.T) {
	for name, c := range map[string]struct {
		before, after app
		want          string
	}{
		"keys spelt otherwise": {
			app{ports: "a container_port=53 protocol=tcp,udp"},
			app{ports: "b container_port=␣053 protocol=UDP,TCP host_port=0 size=1 bind=ALL sidecar=false align=1"}, "b=1500",
		},
		"each key tells ports apart": {
			app{ports: "a; b align=2; c bind=loopback; d container_port=80; e role=*"},
			app{ports: "v role=*; w container_port=80; x bind=loopback; y align=2; z"}, "v=1501 w=1504 x=1503 y=1500 z=1502",
		},
		"another container port": {app{ports: "a container_port=80"}, app{ports: "b container_port=81"}, "b=1000; Renamed port may change its number"},
		"sidecars follow their ports": {
			app{ports: "a container_port=80 sidecar=true; b container_port=81 sidecar=true", checks: "c port=a path=/ expose=true"},
			app{ports: "y container_port=80 sidecar=true; x container_port=81 sidecar=true", checks: "d port=y path=/ expose=true"},
			"d-check=1502 x-proxy=1501 y-proxy=1500",
		},
		"ambiguous": {app{ports: "a"}, app{ports: "b; c"}, "b=1000 c=1001; Renamed port may change its number"},
	} {
		if got := renamed(planApp(c.before.config(), nil).result, planApp(c.after.config(), nil).request); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRenamingAServicesPort(t *testing.T) {
	both := pods("http container_port=80; metrics container_port=90")
	for name, c := range map[string]struct {
		before, after service
		want          string
	}{
		"a name is forced on it": {service{ports: "tcp-80 target=80", apps: both}, service{ports: "http target=80; admin target=90", apps: both}, "admin=1000 http=1500"},
		"its target is written":  {service{ports: "http", apps: both}, service{ports: "web target=http; metrics", apps: both}, "metrics=1000 web=1500"},
		"or no longer written":   {service{ports: "web target=http", apps: both}, service{apps: both}, "http=1500 metrics=1000"},
		"with no apps":           {service{ports: "a"}, service{ports: "b"}, "b=1500"},
		"the app renames it":     {service{apps: pods("old container_port=90")}, service{apps: both}, "http=1000 metrics=1500"},
		"another protocol":       {service{apps: pods("dns container_port=53 protocol=udp")}, service{apps: pods(http80)}, "http=1000; Renamed port may change its number"},
		"apps not known yet":     {service{ports: "a"}, service{ports: "b", appsUnknown: true}, "b=?"},
	} {
		if got := renamed(planService(c.before.config(t), nil).result, planService(c.after.config(t), nil).request); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
