package topology_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// plain returns a known value as a state file has it.
func plain(value reflect.Value) any {
	switch kind := value.Kind(); {
	case isMaybe(value):
		return plain(value.FieldByName("Value"))
	case kind == reflect.Struct:
		attributes := map[string]any{}
		for _, field := range reflect.VisibleFields(value.Type()) {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if member := value.FieldByIndex(field.Index); name != "" && (option == "" || !member.IsZero()) {
				attributes[name] = plain(member)
			}
		}
		return attributes
	case kind == reflect.Map && !value.IsNil():
		elements := map[string]any{}
		for key, element := range value.Seq2() {
			elements[key.String()] = plain(element)
		}
		return elements
	case kind == reflect.Slice:
		elements := []any{}
		for _, element := range value.Seq2() {
			elements = append(elements, plain(element))
		}
		return elements
	}
	return value.Interface()
}

func (p plan[Outputs]) expectToBeRecorded(t *rapid.T, kind ledger.Kind, config any) {
	attributes := plain(reflect.ValueOf(config)).(map[string]any)
	maps.Copy(attributes, plain(reflect.ValueOf(p.outputs)).(map[string]any))
	state, err := json.Marshal(attributes)
	if err != nil {
		t.Fatal(err)
	}
	contents, err := topology.Contents(kind, state)
	if got, want := fmt.Sprint(contents.Holding), fmt.Sprint(p.result.Holding); err != nil || got != want {
		t.Fatalf("%s\n holds %s (%v)\n  want %s", state, got, err, want)
	}
}

func TestContentsAreWhatWasAllocated(t *testing.T) {
	services := validServices(t)
	rapid.Check(t, func(rt *rapid.T) {
		s := services.Draw(rt, "service")
		planApp(s.apps[0].config(), nil).expectToBeRecorded(rt, ledger.App, s.apps[0].config())

		planned := planService(s.config(t), nil)
		for name, grant := range planned.result.Grants {
			grant.Role = "" // A service's attributes do not show it.
			planned.result.Grants[name] = grant
		}
		planned.expectToBeRecorded(rt, ledger.Service, s.config(t))
	})
}

// Ledgers store keys, so a change to how they are written would move ports that are renamed.
func TestContentsOfTheFirstReleasesState(t *testing.T) {
	text, err := os.ReadFile("../acceptance/testdata/v0.1.0/state.json")
	if err != nil {
		t.Fatal(err)
	}
	var state struct {
		Resources []struct {
			Mode, Type string
			Instances  []struct{ Attributes json.RawMessage }
		}
	}
	if err := json.Unmarshal(text, &state); err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, resource := range state.Resources {
		if resource.Type == "portplan_table" || resource.Mode != "managed" {
			continue
		}
		attributes := resource.Instances[0].Attributes
		contents, err := topology.Contents(ledger.Kind(strings.TrimPrefix(resource.Type, "portplan_")), attributes)
		if err != nil || string(contents.Detail) != string(attributes) {
			t.Fatal(resource.Type, err)
		}
		record, _ := json.Marshal(contents)
		all = append(all, string(record))
	}
	for _, want := range []string{
		`"dns":{"start":1000,"size":1,"role":"*","protocols":"tcp,udp","spec":{"pin":1000,"container_port":53}}`,
		`"spec":{"container_port":8080,"loopback":true,"sidecar":true,"added_as":"proxy"}`,
		`"addresses":["127.0.0.5","::1"]`,
		`"labels":{"tier":"front"}`,
		`"ports":"1000-1999","static":"1001","exclude":"1999","roles":{"media":"1500-1599","mesh":"1600-1699"},"strategy":"lowest"`,
	} {
		if got := strings.Join(all, "\n"); !strings.Contains(got, want) {
			t.Errorf("the records lack %s:\n%s", want, got)
		}
	}
}

func TestContentsLeaveOutNulls(t *testing.T) {
	pool, err := topology.Contents(ledger.Pool, []byte(`{"ports": "1-9", "static": null, "roles": {"a": null}, "unique_per": [null, "address"]}`))
	if want := (&allocator.Definition{Ports: "1-9", Roles: map[string]string{}, UniquePer: []string{"address"}}); err != nil || !reflect.DeepEqual(pool.Definition, want) {
		t.Errorf("the pool is %+v: %v", pool.Definition, err)
	}
	app, err := topology.Contents(ledger.App, []byte(`{"mappings": {}, "addresses": [null, "a"], "labels": {"x": null}, "ports": {"gone": null}}`))
	if err != nil || len(app.Labels) > 0 || fmt.Sprint(app.Addresses) != "[a]" {
		t.Errorf("the app is %+v: %v", app, err)
	}
}

func TestOnlyAContiguousServiceHasSpareNumbers(t *testing.T) {
	for contiguous, want := range map[string]string{"true": "[81-83]", "null": "[]"} {
		contents, err := topology.Contents(ledger.Service, []byte(`{"contiguous": `+contiguous+`, "listeners": {
			"a": {"port": 80, "size": 1, "protocol": "tcp"}, "c": {"port": 84, "size": 2, "protocol": "udp"}}}`))
		if got := fmt.Sprint(contents.Spare); err != nil || got != want {
			t.Errorf("the spare numbers are %s (%v), want %s", got, err, want)
		}
	}
}

func TestContentsRefuseWhatWasNeverApplied(t *testing.T) {
	mapping := func(text string) string { return `app {"mappings": {"a": ` + text + `}}` }
	listener := func(text string) string { return `service {"contiguous": true, "listeners": {"a": ` + text + `}}` }
	for input, want := range map[string]string{
		`table {}`:   "not a pool, an app, a service or a port",
		`app `:       "cannot be read",
		`app []`:     "cannot be read",
		`app null`:   "mappings is missing",
		`service {}`: "listeners is missing",
		`app {"ports": {"a": {"max_size": "1"}}, "mappings": {"a": {"host_port": 80, "size": 2, "protocol": "tcp"}}}`: "size 2 and max_size 1",

		`pool {}`:               "ports is missing",
		`pool {"ports": "9-1"}`: "runs backwards",
		`pool {"ports": "1", "unique_per": ["x"]}`: `"x" is not one of`,
		`pool {"ports": "1", "unique_per": [""]}`:  "An item is empty",
		`app {"mappings": {}, "addresses": ["?"]}`: "not an IP address",
		`app {"mappings": {}, "network": "cni"}`:   `"cni" is not one of`,

		mapping(`null`): "number 0",
		mapping(`{"container_port": 80, "host_port": 0, "size": 1, "protocol": "tcp"}`): "number 0",
		mapping(`{"host_port": -5, "size": 1, "protocol": "tcp"}`):                      "number -5",
		mapping(`{"host_port": 80.5, "size": 1, "protocol": "tcp"}`):                    "80.5",
		mapping(`{"host_port": 80, "protocol": "tcp"}`):                                 "size 0",
		mapping(`{"host_port": 80, "size": 1}`):                                         "no protocol",
		mapping(`{"host_port": 80, "size": 1, "protocol": "http"}`):                     "not a transport protocol",
		listener(`{"port": 70000, "size": 1, "protocol": "tcp"}`):                       "number 70000",
		listener(`{"port": 65535, "size": 2, "protocol": "tcp"}`):                       "size 2",
		listener(`{"port": 80, "size": 9223372036854775807, "protocol": "tcp"}`):        "ports run from 1 to 65535",
		listener(`{"port": "80", "size": 1, "protocol": "tcp"}`):                        "cannot be read",
	} {
		kind, attributes, _ := strings.Cut(input, " ")
		if _, err := topology.Contents(ledger.Kind(kind), []byte(attributes)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", input, err, want)
		}
	}
}

func BenchmarkContents(b *testing.B) {
	state := []byte(`{"addresses": ["10.0.0.1", "10.0.0.2"], "ports": {"a": {"container_port": "80"}, "b": {}}, "mappings": {
		"a": {"container_port": 80, "host_port": 1000, "size": 1, "protocol": "tcp", "role": "*", "bind": "all", "sidecar": false},
		"b": {"container_port": 1001, "host_port": 1001, "size": 1, "protocol": "tcp", "role": "*", "bind": "all", "sidecar": false}}}`)
	for b.Loop() {
		if _, err := topology.Contents(ledger.App, state); err != nil {
			b.Fatal(err)
		}
	}
}
