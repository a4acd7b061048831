package journal

import (
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// BenchmarkRoundTrips counts how often in a row a run waits for each networked
// store, in a pool of 1,000 services. The counts include connecting, without TLS.
func BenchmarkRoundTrips(b *testing.B) {
	const batch, commits = 10, 130
	for _, name := range testbed.StoreNames[1:] {
		b.Run(name, func(b *testing.B) {
			server := testbed.StartStore(b, name)
			proxy := server.NewDistantProxy(b, 60*time.Millisecond)
			for b.Loop() {
				env := server.NewLedger(b)
				filler := open(storetest.Open(b, env))
				for _, span := range [][2]int{{0, 900}, {900, 1000}} {
					set(b, filler, services(span[0], span[1]))
				}

				j := Open(storetest.Open(b, proxy.Route(env)), "pool")
				mustSync(b, j)
				b.ReportMetric(float64(proxy.RoundTrips()), "trips/load")
				set(b, j, service(1000))
				b.ReportMetric(float64(proxy.RoundTrips()), "trips/first-commit")
				for n := range commits {
					record(b, j, Batch{Changes: services(1001+n*batch, 1001+(n+1)*batch), History: entries(n*batch, (n+1)*batch)})
				}
				b.ReportMetric(float64(proxy.RoundTrips())/commits, "trips/further-commit")
			}
		})
	}
}
