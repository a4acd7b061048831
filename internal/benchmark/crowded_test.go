package benchmark

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// crowd returns the setting of a ledger with one app, and copies of one service.
// Copy i claims size numbers from 10 + i*stride.
func crowd(b *testing.B, copies, size, stride int) string {
	b.Helper()
	config := widePool + `
resource "portplan_app" "backend" {
  name      = "backend"
  pool      = portplan_pool.all.name
  addresses = ["127.0.0.5"]
  ports     = { http = { host_port = 1 } }
}
resource "portplan_service" "model" {
  name  = "model"
  pool  = portplan_pool.all.name
  apps  = [portplan_app.backend]
  ports = { http = { port = 2 } }
}`
	return ledgerOfCopies(b, config, "all", ledger.Service, copies, func(run *ledger.Run, model []byte, i int) error {
		name := fmt.Sprint("copy-", i)
		proposal := ledger.Proposal{
			Pool: maybe.Known("all"), Kind: ledger.Service, Name: maybe.Known(name),
			Request: allocator.Request{Wants: []allocator.Want{{Name: "http", Size: maybe.Known(size)}}},
		}
		contents := ledger.Contents{Detail: bytes.ReplaceAll(model, []byte("model"), []byte(name))}
		contents.Grants = map[string]allocator.Grant{"http": {Block: ports.Block{Start: 10 + i*stride, Size: size}}}
		if _, problems := run.Apply(b.Context(), proposal, contents); problems.Failed() {
			return fmt.Errorf("%s: %v", name, problems)
		}
		return nil
	})
}

// BenchmarkDataSources times a plan that reads one data source.
func BenchmarkDataSources(b *testing.B) {
	for b.Loop() {
		printHeading("Seconds (provider's CPU)", "10 services", "1,000", "10,000")
		ledgers := []string{crowd(b, 10, 1, 1), crowd(b, 1000, 1, 1), crowd(b, 10_000, 1, 1)}
		for _, source := range [][2]string{
			{"service", "pool = \"all\"\nname = \"model\""},
			{"app", "pool = \"all\"\nname = \"backend\""},
			{"services", `pool = "all"`},
			{"apps", `pool = "all"`},
			{"pool", `name = "all"`},
		} {
			var cells []any
			for _, setting := range ledgers {
				w := workspace(b, fmt.Sprintf("data \"portplan_%s\" \"one\" {\n%s\n}", source[0], source[1]), setting)
				cells = append(cells, measure(b, w, "plan", "-var=n=0"))
			}
			printRow("`portplan_"+source[0]+"`", cells...)
		}
	}
}

// BenchmarkCrowdedPools plans 500 services beside 10,000 others.
func BenchmarkCrowdedPools(b *testing.B) {
	for b.Loop() {
		printHeading("First plan of 500 services", "Seconds (provider's CPU)", "Peak MB")
		for _, pool := range []struct {
			name, ports          string
			copies, size, stride int
		}{
			{"Empty pool", "a = {}", 0, 1, 1},
			{"99% full", "a = {}", 10_820, 6, 6},
			{"Blocks of 4 among 10,000 gaps of 3", "a = { size = 4 }", 10_000, 3, 6},
		} {
			config := fmt.Sprintf("resource \"portplan_service\" \"many\" {\ncount = var.n\nname = \"new-${count.index}\"\npool = \"all\"\nports = { %s }\n}", pool.ports)
			s := measure(b, workspace(b, config, crowd(b, pool.copies, pool.size, pool.stride)), "plan", "-var=n=500")
			printRow(pool.name, s, s.peakMB)
		}
	}
}
