package benchmark

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const hostsPool = `
resource "portplan_pool" "hosts" {
  name       = "hosts"
  ports      = "9000-9999"
  unique_per = ["address"]
}`

// exporter is an app on port 9100 of one host.
func exporter(name, pool, address string) string {
	return fmt.Sprintf(`
resource "portplan_app" "exporter" {
  name      = %q
  pool      = %s
  addresses = [%q]
  ports     = { metrics = { host_port = 9100 } }
}`, name, pool, address)
}

// stateOfExporters returns a state with one exporter on each of many hosts. It
// multiplies a real one, since Terraform would take hours over so many.
func stateOfExporters(b *testing.B, hosts int) string {
	b.Helper()
	const name, address = "model-name", "10.255.255.254"
	w := workspace(b, hostsPool+exporter(name, "portplan_pool.hosts.name", address), "PORTPLAN_WORKSPACE=fleet", "PORTPLAN_STORE=model.db")
	w.Apply("-var=n=0")
	var state map[string]any
	w.Decode(&state, "state", "pull")
	app := state["resources"].([]any)[0].(map[string]any) // They are sorted by type.
	model := app["instances"].([]any)[0].(map[string]any)
	token := model["attributes"].(map[string]any)["token"].(string)

	text, copies := encode(b, model), make([]any, hosts)
	for i := range copies {
		own := strings.NewReplacer(name, fmt.Sprint("host-", i), address, fmt.Sprintf("10.0.%d.%d", i/256, i%256), token, rand.Text())
		copies[i] = json.RawMessage(own.Replace(text))
	}
	app["instances"] = copies
	return encode(b, state)
}

func encode(b *testing.B, value any) string {
	b.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

var onePortSteps = []string{"`rebuild`", "`reopen`", "Apply one more app", "`release` of all", "Apply one app after that"}

// timeOnePort returns the seconds of each of onePortSteps.
func timeOnePort(b *testing.B, hosts int) (seconds []float64) {
	b.Helper()
	setting := "PORTPLAN_STORE=" + filepath.Join(b.TempDir(), "ledger.db")
	first := workspace(b, exporter("first", `"hosts"`, "10.1.0.1"), setting)
	second := workspace(b, exporter("second", `"hosts"`, "10.1.0.2"), setting)
	first.Write("fleet.json", stateOfExporters(b, hosts))
	step := func(run func(...string) testbed.Result, line, phrase string) {
		began := time.Now()
		result := run(strings.Fields(line)...)
		seconds = append(seconds, time.Since(began).Seconds())
		first.Expect(result, phrase)
	}
	step(first.MustPortplan, "rebuild fleet.json", fmt.Sprint(hosts+1, " restored"))
	step(first.MustPortplan, "reopen hosts", "is open")
	step(first.Apply, "-var=n=0", "1 added")
	step(first.MustPortplan, "release hosts --workspace fleet --yes", "Freed")
	step(second.Apply, "-var=n=0", "1 added")
	return seconds
}

// BenchmarkOnePort times a pool in which every app has the same number, each on its own address.
func BenchmarkOnePort(b *testing.B) {
	for b.Loop() {
		few, many := timeOnePort(b, 2000), timeOnePort(b, 20_000)
		printHeading("Seconds, with every app on port 9100", "2,000 apps", "20,000", "Ratio")
		for i, label := range onePortSteps {
			printRow(label, few[i], many[i], many[i]/few[i])
		}
	}
}
