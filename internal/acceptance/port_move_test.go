package acceptance_test

import (
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestMoveFromRandomInteger(t *testing.T) {
	t.Parallel()
	testbed.NeedProvider(t, "hashicorp/random")
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		movesToPorts.run(t, cli, testbed.StartStore(t, "sqlite"))
	})
}

// needMoves skips the test unless the CLI can move a resource to another type.
func (l lab) needMoves() {
	l.Helper()
	var printed struct {
		Version string `json:"terraform_version"`
	}
	testbed.NewWorkspace(l.T, l.cli).Decode(&printed, "version", "-json")
	var minor int
	if _, err := fmt.Sscanf(printed.Version, "1.%d", &minor); err != nil {
		l.Fatalf("version %q: %v", printed.Version, err)
	}
	if first := map[testbed.CLI]int{testbed.Terraform: 8, testbed.OpenTofu: 10}[l.cli]; minor < first {
		testbed.Skip(l, "%s is older than 1.%d", l.cli, first)
	}
}

// randomSite applies some blocks that use the random provider.
func (l lab) randomSite(blocks ...string) site {
	l.Helper()
	s := site{testbed.NewWorkspace(l.T, l.cli, l.ledger...), l.T}
	s.Write("random_override.tf", `terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}`)
	s.set(blocks...).Apply()
	return s
}

// randomBlock is a random_integer whose result is an expression.
func randomBlock(address, result string, arguments ...string) string {
	return block(fmt.Sprintf(`resource "random_integer" %q`, address), append(arguments, "min = "+result, "max = "+result))
}

// movedPort is the port that takes the place of a randomBlock.
func movedPort(address string, arguments ...string) string {
	return portBlock(address, arguments...) + block("moved", []string{"from = random_integer." + address, "to = portplan_port." + address})
}

// movable returns a site with three kinds of random_integer, configured to move them
// all, and the numbers that they must keep. A new pick would take the lowest of the pool.
func (l lab) movable(pool string, blocks ...string) (site, numbers) {
	l.Helper()
	l.needMoves()
	const counted, keyed = "count = 2", "for_each = { x = 108, y = 109 }"
	s := l.randomSite(randomBlock("one", "105"), randomBlock("counted", "106 + count.index", counted), randomBlock("keyed", "each.value", keyed))
	s.set(append(blocks,
		movedPort("one", pool),
		movedPort("counted", pool, counted, `name = "counted/${count.index}"`),
		movedPort("keyed", pool, keyed, `name = "keyed/${each.key}"`),
		portsOutput("one", "counted[0]", "counted[1]", `keyed["x"]`, `keyed["y"]`))...)
	return s, numbers{"one": 105, "counted[0]": 106, "counted[1]": 107, "keyed[x]": 108, "keyed[y]": 109}
}

var movedClaims = map[int]string{105: "one", 106: "counted/0", 107: "counted/1", 108: "keyed/x", 109: "keyed/y"}

var movesToPorts = scenarios{
	"one apply makes the pool and keeps each number": func(l lab) {
		s, want := l.movable(ownPool, poolBlock("100-109", lowest))
		s.expectDiff("The plan adds, moves and frees no port.")
		s.expectPorts(want)
		s.expectQuiet()
		l.expectClaimed(movedClaims)
	},

	"a refresh and a read-only plan lose no number": func(l lab) {
		l.platform("100-109", lowest)
		s, _ := l.movable(sharedPool)
		s.Apply("-refresh-only")
		s.Expect(s.Must("state", "list"), "portplan_port.one")
		s.Expect(l.readOnly(s).save(), "Ports are not held")
		s.Refuses("plan -replace=portplan_port.one", "Replacement would lose its ports")
		s.Must("apply", "saved")
		l.expectClaimed(movedClaims)
		s.expectQuiet()
	},

	"an apply that saved no state is resumed": func(l lab) {
		l.platform("100-109", lowest)
		s, want := l.movable(sharedPool)
		before := string(s.read(stateFile))
		s.Apply()
		s.Write(stateFile, before)
		s.Refuses("plan", "PORTPLAN_REPAIR=resume")
		s.with("PORTPLAN_REPAIR=resume").expectPorts(want)
		s.expectQuiet()
		l.expectClaimed(movedClaims)
	},

	"a number that the pool cannot give fails the plan, until another is pinned": func(l lab) {
		l.needMoves()
		l.platform("100-109", lowest)
		s := l.randomSite(randomBlock("a", "105"), randomBlock("b", "105"), randomBlock("outside", "200"), randomBlock("huge", "70000"), later("other", "105"))
		s.set(movedPort("huge", sharedPool), portBlock("other", sharedPool), block("moved", []string{"from = terraform_data.other", "to = portplan_port.other"}))
		s.Refuses("plan", `is "70000", and ports run from 1 to 65535`, "Only a random_integer can be moved")

		s.set(movedPort("a", sharedPool), movedPort("b", sharedPool), movedPort("outside", sharedPool))
		s.Refuses("plan", "Port is taken", `port "a"`, `port "b"`, `200 for port "outside"`, "105 is the result of the random_integer")

		s.set(movedPort("a", sharedPool), movedPort("b", sharedPool, "port = 106"), movedPort("outside", sharedPool, "port = 107"))
		s.expectDiff(`
Ports: 2 moved.

  CHANGE  PORT        RESOURCE               NAME  POOL
! MOVED   105 -> 106  portplan_port.b        -     - -> nodes
! MOVED   200 -> 107  portplan_port.outside  -     - -> nodes`)
		s.Must("apply", "saved")
		l.expectClaimed(map[int]string{105: "a", 106: "b", 107: "outside"})
	},

	"a pin does the same where a CLI cannot move between types": func(l lab) {
		pool, want := poolBlock("100-109", lowest), numbers{"web": 105}
		s := l.randomSite(pool, randomBlock("web", "105"), portBlock("web", ownPool, "port = random_integer.web.result"))
		s.set(pool, portBlock("web", ownPool), portsOutput("web")).expectPorts(want)
	},
}
