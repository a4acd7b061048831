package benchmark

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const widePool = `
resource "portplan_pool" "all" {
  name  = "all"
  ports = "1-65535"
}
`

// services uses count, because for_each over a set built in place is
// quadratic inside Terraform.
func services(ports string) string {
	return widePool + `
resource "portplan_service" "many" {
  count = var.n
  name  = "service-${count.index}"
  pool  = portplan_pool.all.name
  ports = { ` + ports + ` }
}`
}

func randomIntegers(perService int) string {
	return fmt.Sprintf(`
resource "random_integer" "many" {
  count = var.n * %d
  min   = 1
  max   = 65535
}`, perService)
}

func heldValues(ports string) string {
	return `
resource "terraform_data" "many" {
  count = var.n
  input = { ` + ports + ` }
}`
}

// manyNames works around range, which stops at 1,024.
const manyNames = `
locals {
  names = slice(flatten([for i in range(var.n / 1000 + 1) : [for j in range(1000) : "name-${i}-${j}"]]), 0, var.n)
}`

const table = manyNames + `
resource "portplan_table" "many" {
  ports = "1-65535"
  names = local.names
}`

// contest is one job, done by portplan, by a peer, and by Terraform alone.
type contest struct {
	name, peerName    string
	size              int
	ours, peer, floor string
}

var contests = []contest{
	{
		name: "500 services of 4 ports", peerName: "random_integer", size: 500,
		ours: services("a = {}, b = {}, c = {}, d = {}"), peer: randomIntegers(4),
		floor: heldValues("a = count.index, b = count.index + 1000, c = count.index + 2000, d = count.index + 3000"),
	},
	{
		name: "10,000 names in one table", peerName: "persistent_counter", size: 10_000,
		ours: table, peer: manyNames + "\nresource \"persistent_counter\" \"many\" { keys = local.names }",
		floor: manyNames + "\nresource \"terraform_data\" \"many\" {\n triggers_replace = local.names\n input = { for i, name in local.names : name => i }\n}",
	},
	{
		name: "1,000 services of 1 port", peerName: "random_integer", size: 1000,
		ours: services("a = {}"), peer: randomIntegers(1), floor: heldValues("a = count.index"),
	},
}

// BenchmarkPeers alternates between portplan, its peer and the floor, once for
// each iteration, and prints the medians.
func BenchmarkPeers(b *testing.B) {
	for _, c := range contests {
		b.Run(c.name, func(b *testing.B) {
			var ours, peer, floor []lifeCycle
			for b.Loop() {
				ours = append(ours, runLifeCycle(b, workspace(b, c.ours), c.size))
				if w := c.peerWorkspace(b); w != nil {
					peer = append(peer, runLifeCycle(b, w, c.size))
				}
				floor = append(floor, runLifeCycle(b, bareWorkspace(b, c.floor), c.size))
			}
			printHeading(c.name, "Plan", "Apply", "No change", "One more", "Peak MB")
			printRow("portplan, seconds", median(ours).cells()...)
			printRow("`terraform_data`, seconds", append(median(floor).cells()[:phases], "")...)
			if peer != nil {
				printRow("`"+c.peerName+"`, seconds", median(peer).cells()...)
				printRow("**Peer over portplan**", append(median(peer).over(median(ours)), "")...)
			}
		})
	}
}

func workspace(b *testing.B, config string, env ...string) *testbed.Workspace {
	b.Helper()
	return testbed.NewWorkspace(b, testbed.Terraform, env...).Configure(sizeVariable + config)
}

// bareWorkspace does not load portplan.
func bareWorkspace(b *testing.B, config string, initArgs ...string) *testbed.Workspace {
	b.Helper()
	w := testbed.NewWorkspace(b, testbed.Terraform)
	w.Write("main.tf", sizeVariable+config)
	w.Must(append([]string{"init"}, initArgs...)...)
	return w
}

// peerWorkspace returns nil if the peer is not there to compare with.
func (c contest) peerWorkspace(b *testing.B) *testbed.Workspace {
	b.Helper()
	if c.peerName == "random_integer" {
		testbed.NeedProvider(b, "hashicorp/random")
		return bareWorkspace(b, c.peer)
	}
	binary := os.Getenv("PERSISTENT_PROVIDER")
	if binary == "" {
		fmt.Println("\nSet PERSISTENT_PROVIDER to the path of a rosmo/persistent binary to compare with it.")
		return nil
	}
	mirror := b.TempDir()
	folder := filepath.Join(mirror, "registry.terraform.io", "rosmo", "persistent", "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		b.Fatal(err)
	}
	if err := os.Symlink(binary, filepath.Join(folder, "terraform-provider-persistent")); err != nil {
		b.Fatal(err)
	}
	const requirement = "\nterraform {\n required_providers {\n persistent = { source = \"rosmo/persistent\" }\n }\n}\n"
	return bareWorkspace(b, c.peer+requirement, "-plugin-dir="+mirror)
}
