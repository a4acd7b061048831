package benchmark

import (
	"slices"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// entry is one way to do a job.
type entry struct {
	name string
	// root is main.tf, and child the module in ./child.
	root, child string
	// initArgs say where its provider is, if the test bed does not have it.
	initArgs []string
	env      []string
}

// contest is one job, done by portplan and by a peer.
type contest struct {
	name       string
	size       int
	ours, peer entry
	// framework adds a row for portplan without package direct.
	framework bool
	// oneRound is for a contest that is slow to run, and not close.
	oneRound bool
}

func portplan(root string) entry { return entry{name: "portplan", root: testbed.Header + root} }

const randomInteger = "`random_integer`"

var (
	manyPorts = contest{
		name: "1,000 ports", size: 1000,
		ours: portplan(singlePorts),
		peer: entry{name: randomInteger, root: randomIntegers(1)},
	}
	wiredModules = contest{
		name: "250 wired modules", size: 250,
		ours: entry{name: "portplan", root: testbed.Header + widePool + modules("portplan_pool.all.name"), child: wiredChild},
		peer: entry{name: randomInteger, root: modules(`"all"`), child: randomChild},
	}
	onePortServices = contest{
		name: "1,000 services of 1 port", size: 1000, oneRound: true,
		ours: portplan(services("a = {}")),
		peer: entry{name: randomInteger, root: randomIntegers(1)},
	}
	fourPortServices = contest{
		name: "500 services of 4 ports", size: 500, oneRound: true,
		ours: portplan(services("a = {}, b = {}, c = {}, d = {}")),
		peer: entry{name: randomInteger, root: randomIntegers(4)},
	}
	bigTable = contest{
		name: "10,000 names in one table", size: 10_000, oneRound: true,
		ours: portplan(table),
		peer: entry{name: "`persistent_counter`", root: manyNames + `
terraform {
  required_providers {
    persistent = { source = "rosmo/persistent" }
  }
}
resource "persistent_counter" "many" { keys = local.names }`},
	}
)

// BenchmarkRemoteState compares portplan with its peers as teams run them.
func BenchmarkRemoteState(b *testing.B) {
	modules := wiredModules
	modules.framework = true
	for _, c := range []contest{manyPorts, modules, onePortServices} {
		c.name += ", remote state"
		b.Run(c.name, func(b *testing.B) { c.run(b, remoteState) })
	}
}

// BenchmarkLocalState compares them where most of an apply goes on rewriting the state file.
func BenchmarkLocalState(b *testing.B) {
	ports := manyPorts
	ports.oneRound = true
	for _, c := range []contest{wiredModules, ports, fourPortServices, bigTable} {
		c.name += ", local state"
		b.Run(c.name, func(b *testing.B) { c.run(b, localState) })
	}
}

// run takes the entries in turn, a round for each iteration, and prints the medians.
func (c contest) run(b *testing.B, state backend) {
	b.Helper()
	entries := []entry{c.ours, recordAnswers(b, c.ours, state, c.size)}
	if c.framework {
		entries = append(entries, withoutDirect(b, c.ours))
	}
	peer, hasPeer := installPeer(b, c.peer)
	if hasPeer {
		entries = append(entries, peer)
	}
	rounds := make([][]lifeCycle, len(entries))
	for b.Loop() {
		if c.oneRound && len(rounds[0]) > 0 {
			continue
		}
		for i, e := range entries {
			rounds[i] = append(rounds[i], runLifeCycle(b, e.workspace(b, state), c.size))
		}
	}
	printHeading(c.name, "Plan", "Apply", "No change", "One more", "Peak MB")
	for i, e := range entries {
		printRow("Seconds: "+e.name, median(rounds[i]).cells()...)
	}
	if !hasPeer {
		return
	}
	last := len(entries) - 1
	for i, e := range entries[:last] {
		printRow("Peer over "+e.name, append(median(rounds[last]).over(median(rounds[i])), "")...)
	}
}

func (e entry) workspace(b *testing.B, state backend, env ...string) *testbed.Workspace {
	b.Helper()
	w := testbed.NewWorkspace(b, testbed.Terraform, slices.Concat(e.env, env)...)
	w.Write("main.tf", sizeVariable+e.root)
	w.Write("backend.tf", state(b))
	if e.child != "" {
		w.Write("child/main.tf", e.child)
	}
	w.Must(append([]string{"init"}, e.initArgs...)...)
	return w
}

// workspace returns an initialised workspace that uses portplan, with local state.
func workspace(b *testing.B, config string, env ...string) *testbed.Workspace {
	b.Helper()
	return portplan(config).workspace(b, localState, env...)
}
