package marathon_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/manifesttest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/marathon"
)

var refusals = map[string]string{
	"line 1: the text is empty":                           " \n",
	"line 2: invalid JSON: invalid character":             "{\"id\": \"a\",\n\"cmd\": \"echo $PORT0\" \"mem\": 1}",
	"line 2: invalid JSON: the text ends":                 "{\"id\": \"a\",\n\"ports\": [1\n\n",
	"line 2: `{{port}}` is part of an unrendered":         "{\"id\": \"a\",\n\"ports\": [{{port}}]}",
	"line 1: `${PORT}` is part of an unrendered":          `{"id": "a", "ports": ["${PORT}"]}`,
	"line 1: `{{name}}` is part of an unrendered":         `{"id": "/{{name}}"}`,
	"this is a Kubernetes manifest, not a Marathon one":   "apiVersion: v1\nkind: Service\n",
	"use from_kubernetes":                                 `{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": []}}`,
	"use from_nomad":                                      `{"Job": {"ID": "a", "TaskGroups": []}}`,
	"this is an ECS task definition":                      `{"taskDefinition": {"containerDefinitions": [{"portMappings": [{"containerPort": 80}]}]}}`,
	`has no "id"`:                                         `{"cmd": "true"}`,
	`line 2: "a" is already defined on line 1`:            "[{\"id\": \"a\"},\n{\"id\": \"/a\"}]",
	`an item of ports is "70000"; give a whole number`:    `{"id": "a", "ports": [70000]}`,
	`port is "80.5"`:                                      `{"id": "a", "portDefinitions": [{"port": 80.5}]}`,
	"portDefinitions is an object; give a list":           `{"id": "a", "portDefinitions": {"port": 80}}`,
	`protocol is "http"`:                                  `{"id": "a", "portDefinitions": [{"protocol": "http"}]}`,
	`network is "NAT"; give one of`:                       `{"id": "a", "container": {"docker": {"network": "NAT"}}}`,
	`"hostport" is not a setting here; write "hostPort"`:  `{"id": "a", "networks": [{}], "container": {"portMappings": [{"hostport": 1}]}}`,
	`write "portDefinitions"`:                             `{"id": "a", "portDefinition": []}`,
	`HAPROXY_0_PORT is "web"`:                             `{"id": "a", "labels": {"HAPROXY_0_PORT": "web"}}`,
	"needs the port at index 1, and a has 1 port":         `{"id": "a", "healthChecks": [{"portIndex": 1}]}`,
	`needs a port named "http-api"`:                       `{"id": "a", "readinessChecks": [{}]}`,
	`a pod on the host network takes no "containerPort"`:  `{"id": "a", "containers": [{"endpoints": [{"containerPort": 80}]}]}`,
	`on a container network needs a "containerPort"`:      `{"id": "a", "networks": [{}], "containers": [{"endpoints": [{}]}]}`,
	`needs an endpoint named "web"`:                       `{"id": "a", "containers": [{"healthCheck": {"tcp": {"endpoint": "web"}}}]}`,
	"line 1: the nesting is deeper than the limit of 200": strings.Repeat("[", 1<<20),
	"over the limit of 16 MiB":                            strings.Repeat(" ", 16<<20+1),
}

func TestReadAndWrite(t *testing.T) { manifesttest.Run(t, marathon.Reader(), cases) }

func TestRefusals(t *testing.T) { manifesttest.Refuses(t, marathon.Reader(), refusals) }

func FuzzMarathon(f *testing.F) { manifesttest.Fuzz(f, marathon.Reader(), cases, refusals) }

func BenchmarkMarathon(b *testing.B) {
	manifesttest.Benchmark(b, marathon.Reader(), strings.Replace(bridged14, "/shop/web", "NAME", 1))
}

func TestAnotherFrontPortIsWrittenToItsLabel(t *testing.T) {
	const text = `{"id": "a", "ports": [0], "labels": {"HAPROXY_0_PORT": "80"}}`
	got, err := marathon.Reader().Write(text, manifest.Allocation{ServicePorts: manifest.Numbers{"a": {"0": 81}}})
	if want := `{"id": "a", "ports": [81], "labels": {"HAPROXY_0_PORT": "81"}}`; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOneNumberForHostAndServiceNeedsNoLabel(t *testing.T) {
	one := manifest.Numbers{"a": {"0": 81}}
	got, err := marathon.Reader().Write(`{"id": "a", "requirePorts": true, "ports": [0]}`, manifest.Allocation{HostPorts: one, ServicePorts: one})
	if want := `{"id": "a", "requirePorts": true, "ports": [81]}`; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestEveryMappingEndsPinned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mappings := make([]map[string]any, rapid.IntRange(1, 5).Draw(t, "mappings"))
		for i := range mappings {
			mappings[i] = map[string]any{"containerPort": 80 + rapid.IntRange(0, 2).Draw(t, "container port")}
			fixed := []any{8000 + i, fmt.Sprint(9000 + i), "http"}
			for j, key := range []string{"hostPort", "servicePort", "name"} {
				if value := rapid.SampledFrom([]any{"omit", nil, 0, fixed[j]}).Draw(t, key); value != "omit" {
					mappings[i][key] = value
				}
			}
		}
		text, err := json.MarshalIndent(map[string]any{
			"id":        "a",
			"networks":  []any{map[string]any{"mode": rapid.SampledFrom([]string{"container", "container/bridge"}).Draw(t, "mode")}},
			"container": map[string]any{"portMappings": mappings},
		}, "", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
		if err != nil {
			t.Fatal(err)
		}
		m, written := manifesttest.RoundTrip(t, marathon.Reader(), string(text))
		manifesttest.ExpectPinned(t, marathon.Reader(), m, written)
		if !json.Valid([]byte(written)) {
			t.Fatalf("not JSON:\n%s", written)
		}
	})
}

func TestPortsThatCannotBeWrittenShareANote(t *testing.T) {
	m, _ := manifesttest.RoundTrip(t, marathon.Reader(), `[
{"id": "a", "ports": [0,
	0]},
{"id": "b", "ports": [0]}]`)
	if want := "line 2: a host port of a and b cannot be written"; len(m.Notes) != 1 || !strings.HasPrefix(m.Notes[0], want) {
		t.Errorf("the notes are %q, want only %q", m.Notes, want)
	}
}

func TestOneOfTwoUnnamedPortsIsWritten(t *testing.T) {
	const text = `{"id": "a", "portDefinitions": [{"port": %d}, {"port": 0}]}`
	got, err := marathon.Reader().Write(fmt.Sprintf(text, 0), manifest.Allocation{ServicePorts: manifest.Numbers{"a": {"0": 10000}}})
	if want := fmt.Sprintf(text, 10000); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
