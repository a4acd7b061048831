package acceptance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// lab is one CLI and one empty ledger, which its workspaces share.
type lab struct {
	*testing.T
	cli    testbed.CLI
	store  *testbed.Store
	ledger []string
}

type scenarios map[string]func(lab)

func (all scenarios) run(t *testing.T, cli testbed.CLI, store *testbed.Store) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all[name](lab{T: t, cli: cli, store: store, ledger: store.NewLedger(t)})
		})
	}
}

// site is a workspace in a lab.
type site struct {
	*testbed.Workspace
	t *testing.T
}

func (l lab) site(blocks ...string) site {
	l.Helper()
	s := site{testbed.NewWorkspace(l.T, l.cli, l.ledger...), l.T}
	return s.set(blocks...)
}

// platform applies a pool in a workspace of its own.
func (l lab) platform(ports string, arguments ...string) site {
	l.Helper()
	s := l.site(poolBlock(ports, arguments...))
	s.Apply()
	return s
}

func (s site) set(blocks ...string) site {
	s.t.Helper()
	s.Configure(strings.Join(blocks, "\n"))
	return s
}

func (s site) with(env ...string) site { return site{s.With(env...), s.t} }

// named gives a site its name in the ledger, which is otherwise that of its scratch folder.
func (s site) named(workspace string) site { return s.with("PORTPLAN_WORKSPACE=" + workspace) }

// readOnly returns the same site with credentials that may only read.
func (l lab) readOnly(s site) site { return site{l.store.ReadOnly(s.Workspace), s.t} }

// ownPool and sharedPool are the two ways to name the pool: by reference, and
// from another workspace.
const (
	ownPool     = "pool = portplan_pool.nodes.name"
	sharedPool  = `pool = "nodes"`
	lowest      = `strategy = "lowest"`
	createFirst = "lifecycle { create_before_destroy = true }"
)

func poolBlock(ports string, arguments ...string) string {
	return block(`resource "portplan_pool" "nodes"`, append(arguments, `name = "nodes"`, fmt.Sprintf("ports = %q", ports)))
}

func appBlock(address, ports string, arguments ...string) string {
	return ownerBlock("app", address, ports, arguments)
}

func serviceBlock(address, ports string, arguments ...string) string {
	return ownerBlock("service", address, ports, arguments)
}

// ownerBlock names a resource after its address, unless an argument names it.
func ownerBlock(kind, address, ports string, arguments []string) string {
	if !slices.ContainsFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, "name ") }) {
		arguments = append(arguments, fmt.Sprintf("name = %q", address))
	}
	return block(fmt.Sprintf(`resource "portplan_%s" %q`, kind, address), append(arguments, "ports = { "+ports+" }"))
}

func block(header string, arguments []string) string {
	return header + " {\n  " + strings.Join(arguments, "\n  ") + "\n}\n"
}

// later is a value that is unknown until apply, as terraform_data.<name>.output.
func later(name, value string) string {
	return block(fmt.Sprintf(`resource "terraform_data" %q`, name), []string{"input = " + value})
}

// numbers maps "address.port", with any count index, to a port. Unknown is 0.
type numbers map[string]int

func (n numbers) add(address string, index, attributes any) {
	if index != nil {
		address += fmt.Sprintf("[%v]", index)
	}
	object, _ := attributes.(map[string]any)
	for _, attribute := range []string{"host_ports", "service_ports", "assigned"} {
		ports, _ := object[attribute].(map[string]any)
		for name, value := range ports {
			// A plan lists an unknown value as true, among its unknowns.
			if number, known := value.(float64); known || value == true {
				n[address+"."+name] = int(number)
			}
		}
	}
}

func (s site) expect(got, want numbers) {
	s.t.Helper()
	if !maps.Equal(got, want) {
		s.t.Fatalf("the ports are %v, want %v", got, want)
	}
}

// plan saves a plan, and returns its ports.
func (s site) plan(args ...string) numbers {
	s.t.Helper()
	s.save(args...)
	return s.saved()
}

// save writes a plan to the file "saved".
func (s site) save(args ...string) testbed.Result {
	s.t.Helper()
	return s.Must(append([]string{"plan", "-out=saved"}, args...)...)
}

// saved returns the ports of the saved plan.
func (s site) saved() numbers {
	s.t.Helper()
	var plan tfjson.Plan
	s.Decode(&plan, "show", "-json", "saved")
	planned := numbers{}
	for _, change := range plan.ResourceChanges {
		planned.add(change.Name, change.Index, change.Change.After)
		planned.add(change.Name, change.Index, change.Change.AfterUnknown)
	}
	return planned
}

const stateFile = "terraform.tfstate"

// applied returns the ports in state.
func (s site) applied() numbers {
	s.t.Helper()
	var state struct {
		Resources []struct {
			Name, Mode string
			Instances  []struct {
				Index      any `json:"index_key"`
				Attributes any
			}
		}
	}
	if err := json.Unmarshal(s.read(stateFile), &state); err != nil {
		s.t.Fatal(err)
	}
	applied := numbers{}
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			if resource.Mode == "managed" {
				applied.add(resource.Name, instance.Index, instance.Attributes)
			}
		}
	}
	return applied
}

func (s site) read(name string) []byte {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return text
}

func (s site) loseState() {
	s.t.Helper()
	if err := os.Remove(filepath.Join(s.Dir, stateFile)); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) has(name string) bool {
	_, err := os.Stat(filepath.Join(s.Dir, name))
	return err == nil
}

// apply plans and applies, and returns the ports in state.
func (s site) apply(args ...string) numbers {
	s.t.Helper()
	s.Apply(args...)
	return s.applied()
}

// deliver checks P1 and P2: every port is known in a saved plan, and is the
// one that another process applies.
func (s site) deliver(args ...string) numbers {
	s.t.Helper()
	planned := s.plan(args...)
	s.Must("apply", "saved")
	s.expect(s.applied(), planned)
	return planned
}

// claimed returns each claimed port and its owner, as a data source shows them.
func (l lab) claimed() map[int]string {
	l.Helper()
	s := l.site(`
data "portplan_pool" "nodes" { name = "nodes" }
output "claimed" { value = { for a in data.portplan_pool.nodes.allocations : a.port => a.name } }`)
	s.Apply()
	var claimed map[int]string
	s.Output("claimed", &claimed)
	return claimed
}

func (l lab) expectClaimed(want map[int]string) {
	l.Helper()
	if got := l.claimed(); !maps.Equal(got, want) {
		l.Fatalf("the ledger has %v, want %v", got, want)
	}
}

// lacks fails the test if the output holds any of the phrases.
func (s site) lacks(result testbed.Result, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if result.Says(phrase) {
			s.t.Errorf("the output has %q:\n%s", phrase, result.Output)
		}
	}
}

// expectQuiet fails the test unless a plan is empty and warns of nothing.
func (s site) expectQuiet() {
	s.t.Helper()
	s.lacks(s.ExpectNoChanges(), "Warning")
}
