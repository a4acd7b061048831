package acceptance_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// manifestTrip is the output of manifestModule.
type manifestTrip struct {
	Read, Reread            manifest.Manifest
	HostPorts, ServicePorts manifest.Numbers
	Written, Rewritten      string
}

// sampleLabel is what a sample holds. Its container and service ports are only
// those written as such, so a reader may find more.
type sampleLabel struct {
	Apps              int   `json:"apps"`
	ContainerPorts    []int `json:"container_ports"`
	FixedHostPorts    []int `json:"fixed_host_ports"`
	DynamicHostPorts  int   `json:"dynamic_host_ports"`
	FixedServicePorts []int `json:"fixed_service_ports"`
	NodePorts         []int `json:"node_ports"`
	DynamicNodePorts  int   `json:"dynamic_node_ports"`
}

// samples returns the public manifests that are kept beside the checkout, if any,
// with their model-labelled contents.
func samples(t *testing.T) (texts map[string]string, labels map[string]sampleLabel) {
	t.Helper()
	dir := os.DirFS(filepath.Join(testbed.Root(), "..", "shared", "samples"))
	texts, labels = map[string]string{}, map[string]sampleLabel{}
	index, err := fs.ReadFile(dir, "expected.json")
	if errors.Is(err, fs.ErrNotExist) {
		return texts, labels
	}
	var entries map[string]json.RawMessage
	if err := errors.Join(err, json.Unmarshal(index, &entries)); err != nil {
		t.Fatal(err)
	}
	delete(entries, "_note")
	for path, entry := range entries {
		var label sampleLabel
		text, err := fs.ReadFile(dir, path)
		if err := errors.Join(err, json.Unmarshal(entry, &label)); err != nil {
			t.Fatal(err)
		}
		texts[path], labels[path] = string(text), label
	}
	return texts, labels
}

func TestManifestsReadApplyAndWriteBack(t *testing.T) {
	texts, labels := samples(t)
	for path, label := range map[string]sampleLabel{
		"marathon/shop.json":   {Apps: 2, ContainerPorts: []int{80, 6379}, DynamicHostPorts: 1},
		"kubernetes/shop.yaml": {Apps: 1, ContainerPorts: []int{80}, FixedServicePorts: []int{80}, DynamicNodePorts: 1},
		"nomad/shop.nomad.hcl": {Apps: 1, DynamicHostPorts: 1},
	} {
		text, err := os.ReadFile(filepath.Join(testbed.Root(), "examples", "manifests", path))
		if err != nil {
			t.Fatal(err)
		}
		texts[path], labels[path] = "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n"), label
	}
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.NewWorkspace(t, cli)
		configureTrips(w, texts)
		w.Apply()
		w.ExpectNoChanges()
		var trips map[string]manifestTrip
		w.Output("trips", &trips)
		for path, label := range labels {
			t.Run(path, func(t *testing.T) {
				expectLabel(t, trips[path].Read, label)
				expectWrittenBack(t, trips[path])
			})
		}
	})
}

// tally gathers the numbers of one setting.
type tally struct {
	fixed map[int]bool
	open  int
}

func (t *tally) add(all map[string]manifest.Settings, key string) {
	for _, settings := range all {
		if number, _ := strconv.Atoi(settings[key]); number != 0 {
			t.fixed[number] = true
		} else if settings[key] == "0" {
			t.open++
		}
	}
}

func (t *tally) is(fixed []int, open int) bool {
	return slices.Equal(slices.Sorted(maps.Keys(t.fixed)), fixed) && t.open == open
}

func (t *tally) includes(fixed []int) bool {
	return !slices.ContainsFunc(fixed, func(number int) bool { return !t.fixed[number] })
}

func expectLabel(t *testing.T, read manifest.Manifest, want sampleLabel) {
	t.Helper()
	newTally := func() *tally { return &tally{fixed: map[int]bool{}} }
	container, host, service, node := newTally(), newTally(), newTally(), newTally()
	for _, app := range read.Apps {
		container.add(app.Ports, "container_port")
		host.add(app.Ports, "host_port")
	}
	for name, s := range read.Services {
		if strings.HasSuffix(name, "/nodeport") {
			node.add(s.Ports, "port")
		} else {
			service.add(s.Ports, "port")
		}
	}
	if len(read.Apps) != want.Apps || !container.includes(want.ContainerPorts) || !service.includes(want.FixedServicePorts) ||
		!host.is(want.FixedHostPorts, want.DynamicHostPorts) || !node.is(want.NodePorts, want.DynamicNodePorts) {
		t.Errorf("read %+v, want %+v", read, want)
	}
}

// expectWrittenBack checks that each port is now fixed at its allocated number,
// unless a note says that its owner has one that cannot be written.
func expectWrittenBack(t *testing.T, trip manifestTrip) {
	t.Helper()
	if trip.Rewritten != trip.Written {
		t.Errorf("a second write gives\n%s\nin place of\n%s", trip.Rewritten, trip.Written)
	}
	expect := func(owner, key string, allocated map[string]int, before, after map[string]manifest.Settings) {
		noted := slices.ContainsFunc(trip.Read.Notes, func(note string) bool {
			owners, _, found := strings.Cut(note, " cannot be written")
			return found && slices.Contains(strings.Fields(strings.ReplaceAll(owners, ",", "")), owner)
		})
		for port, settings := range before {
			want := maps.Clone(settings)
			if want[key] == "0" && (!noted || after[port][key] != "0") {
				want[key] = strconv.Itoa(allocated[port])
			}
			if !maps.Equal(after[port], want) {
				t.Errorf("port %s of %s reads back as %v, want %v", port, owner, after[port], want)
			}
		}
	}
	for name, app := range trip.Read.Apps {
		expect(name, "host_port", trip.HostPorts[name], app.Ports, trip.Reread.Apps[name].Ports)
	}
	for name, service := range trip.Read.Services {
		expect(name, "port", trip.ServicePorts[name], service.Ports, trip.Reread.Services[name].Ports)
	}
}
