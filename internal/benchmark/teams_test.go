package benchmark

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// poolOfTeams has 200 roles. Each of var.n teams has one, with names and both quotas.
const poolOfTeams = `
resource "portplan_pool" "all" {
  name  = "all"
  ports = "1-65535"
  roles = { for i in range(200) : "team-${i}" => tostring(65000 + i) }
  teams = { for i in range(var.n) : "team-${i}" => {
    workspaces              = ["team-${i}/*"]
    roles                   = ["team-${i}"]
    names                   = ["team-${i}/*"]
    max_ports               = 2000
    max_ports_per_workspace = 1000
  } }
}`

const servicesOfATeam = `
resource "portplan_service" "many" {
  count = var.n
  name  = "team-0/new-${count.index}"
  pool  = "all"
  ports = { http = {} }
}`

// fillFromWorkspaces gives 60 services to each of 1,000 workspaces, five to a team.
// A rebuild takes them in one commit, where a run for each would load the pool 1,000 times.
func fillFromWorkspaces(b *testing.B, path string) {
	b.Helper()
	file, err := sqlite.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	states := make([]ledger.State, 60_000)
	for i := range states {
		var contents ledger.Contents
		contents.Grants = map[string]allocator.Grant{"http": {Block: ports.One(1 + i), Protocols: ports.TCP}}
		workspace := fmt.Sprintf("team-%d/stack-%d", i%200, i/200%5)
		states[i] = ledger.State{
			Pool: "all", Owner: ledger.Owner{Kind: ledger.Service, Name: fmt.Sprint(workspace, "/", i)}, Token: rand.Text(), Revision: 1,
			Private:  record.Private{Workspace: workspace}.Encode(),
			Contents: func() (ledger.Contents, error) { return contents, nil },
		}
	}
	options := ledger.Options{Workspace: "test", Now: time.Now}
	_, problems := ledger.NewRun(file, options).Rebuild(b.Context(), "all", []ledger.StateFile{{Resources: states}}, true)
	problems.Add(ledger.NewRun(file, options).Reopen(b.Context(), "all", true))
	if problems.Failed() {
		b.Fatal(problems)
	}
}

// cpuSeconds counts the processes that an action runs, and those that they run.
func cpuSeconds(b *testing.B, action func()) float64 {
	b.Helper()
	soFar := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := soFar()
	action()
	return (soFar() - before).Seconds()
}

// BenchmarkTeams plans new services beside 60,000 claims, with 200 teams and with none.
// It compares CPU time, which other work on the machine changes least.
func BenchmarkTeams(b *testing.B) {
	var members []*testbed.Workspace
	for _, teams := range []int{0, 200} {
		path := filepath.Join(b.TempDir(), "ledger.db")
		workspace(b, poolOfTeams, "PORTPLAN_STORE="+path).Apply(fmt.Sprint("-var=n=", teams))
		fillFromWorkspaces(b, path)
		members = append(members, workspace(b, servicesOfATeam, "PORTPLAN_STORE="+path, "PORTPLAN_WORKSPACE=team-0/stack-0"))
	}
	members[1].Expect(members[1].MustPortplan("metrics"), `portplan_team_claimed_ports{pool="all",team="team-0"} 300`)
	for b.Loop() {
		printHeading("CPU seconds of a plan beside 60,000 claims", "No teams", "200 teams", "Ratio")
		for _, size := range []int{1, 100, 500} {
			const rounds = 5
			var seconds [2][]float64
			for range rounds {
				for i, w := range members {
					seconds[i] = append(seconds[i], cpuSeconds(b, func() { w.Must("plan", fmt.Sprint("-var=n=", size)) }))
				}
			}
			none, many := slices.Sorted(slices.Values(seconds[0]))[rounds/2], slices.Sorted(slices.Values(seconds[1]))[rounds/2]
			printRow(problem.Count(size, "new service"), none, many, many/none)
		}
		printHeading("1,000 workspaces", "CPU seconds")
		for _, line := range []string{"who 31022", "status all", "metrics", "workspaces", "release --workspace team-* --except team-1* --older-than 0s"} {
			printRow("`portplan "+line+"`", cpuSeconds(b, func() { members[1].MustPortplan(strings.Fields(line)...) }))
		}
	}
}
