package benchmark

import (
	"fmt"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const (
	roundTrip = 60 * time.Millisecond
	// parallelism is how many calls Terraform makes at a time, and so the most that one commit can serve.
	parallelism = 10
)

// BenchmarkDistance runs 1,000 services on each networked store, on loopback and
// then a round trip away. It takes one round, since most of its time is waiting.
func BenchmarkDistance(b *testing.B) {
	for _, name := range testbed.StoreNames[1:] {
		b.Run(name, func(b *testing.B) {
			server := testbed.StartStore(b, name)
			oneRound(b, func() { compareDistances(b, server) })
		})
	}
}

func compareDistances(b *testing.B, server *testbed.Store) {
	b.Helper()
	const size = 1000
	job, limit := portplan(services("a = {}")), size/parallelism*roundTrip
	near := runLifeCycle(b, job.workspace(b, remoteState, server.NewProxy(b).Route(server.NewLedger(b))...), size)

	proxy := server.NewDistantProxy(b, roundTrip)
	w := job.workspace(b, remoteState, proxy.Route(server.NewLedger(b))...)
	var far lifeCycle
	var trips, added []any
	for phase := range far {
		far[phase] = runPhase(b, w, phase, size)
		trips = append(trips, proxy.RoundTrips())
		added = append(added, (far[phase].elapsed-near[phase].elapsed).Seconds()/limit.Seconds())
	}
	printHeading("1,000 services on "+server.Name, "Plan", "Apply", "No change", "One more")
	printRow("Seconds on loopback", near.cells()[:phases]...)
	printRow(fmt.Sprint("Seconds ", roundTrip, " away"), far.cells()[:phases]...)
	printRow("Round trips", trips...)
	printRow("Time added, over one round trip for ten resources", added[firstPlan], added[apply], "", "")
}
