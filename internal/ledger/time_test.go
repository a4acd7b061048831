package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// These tests cover what the CLI cannot wait for, or cannot stop in the middle of.

const week = 7 * 24 * time.Hour

var tenPorts = allocator.Definition{Ports: "100-109", Strategy: "lowest"}

func service(name string, number int) spec {
	return spec{name: name, ports: map[string]ports.Block{"http": ports.One(number)}}
}

// plan runs a plan of its own, and returns the port.
func (f *fixture) plan(s spec, replaces string) (int, problem.List) {
	planned, problems := f.run().Plan(f.t.Context(), s.proposal(nil, replaces))
	return planned.Grants["http"].Start, problems
}

func (f *fixture) expectPort(s spec, want int) {
	f.t.Helper()
	if got, problems := f.plan(s, ""); got != want || problems.Failed() {
		f.t.Fatalf("%s gets %d %v, want %d", s.name, got, problems, want)
	}
}

func (f *fixture) expectRefusal(s spec, phrase string) {
	f.t.Helper()
	if _, problems := f.plan(s, ""); !problems.Failed() || !strings.Contains(fmt.Sprint(problems), phrase) {
		f.t.Fatalf("%s gets %v, want an error with %q", s.name, problems, phrase)
	}
}

func (f *fixture) create(s spec) *instance {
	f.t.Helper()
	run := f.run()
	planned, problems := run.Plan(f.t.Context(), s.proposal(nil, ""))
	applied, more := run.Apply(f.t.Context(), s.proposal(nil, ""), ledger.Contents{Holding: planned.Holding, Detail: []byte("{}")})
	if problems.Add(more); problems.Failed() {
		f.t.Fatal(problems)
	}
	return &instance{spec: s, Applied: applied, holding: planned.Holding}
}

func (f *fixture) destroy(i *instance) {
	f.t.Helper()
	if problems := f.run().Delete(f.t.Context(), i.state()); problems.Failed() {
		f.t.Fatal(problems)
	}
}

func TestHoldsLastAWeekFromTheLastPlan(t *testing.T) {
	f := newFixture(t, tenPorts)
	f.expectPort(service("abandoned", 0), 100)
	f.expectPort(service("renewed", 0), 101)
	f.clock = f.clock.Add(week - time.Hour)
	f.expectPort(service("renewed", 0), 101)
	f.expectPort(service("early", 0), 102)
	f.clock = f.clock.Add(time.Hour)
	f.expectPort(service("late", 0), 100)
	f.expectPort(service("later", 0), 103)
}

func TestMarksLastADay(t *testing.T) {
	f := newFixture(t, tenPorts)
	web := f.create(service("web", 0))
	f.plan(web.spec, web.Token)
	f.clock = f.clock.Add(23 * time.Hour)
	f.expectPort(web.spec, 100)
	f.clock = f.clock.Add(time.Hour)
	f.expectRefusal(web.spec, "plan again")
}

func TestPortsAreReservedBetweenTheHalvesOfAReplacement(t *testing.T) {
	f := newFixture(t, allocator.Definition{Ports: "100"})
	web := f.create(service("web", 0))
	f.plan(web.spec, web.Token)
	f.destroy(web)
	f.expectRefusal(service("rival", 100), `being replaced by service "web"`)
	f.expectRefusal(service("rival", 0), "Pool is full")
	f.clock = f.clock.Add(15 * time.Minute)
	f.expectPort(service("rival", 100), 100)
}

func TestChurnLeavesFewHolds(t *testing.T) {
	f := newFixture(t, tenPorts)
	for n := range 50 {
		f.destroy(f.create(service(fmt.Sprint("short-lived-", n), 0)))
	}
	records, err := journal.Open(f.store, poolName).Sync(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	holds := 0
	for key := range records {
		if strings.HasPrefix(key, "holds/") {
			holds++
		}
	}
	if holds != 10 {
		t.Errorf("10 freed ports have %d holds", holds)
	}
}
