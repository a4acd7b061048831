package benchmark

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
	"github.com/portplan/terraform-provider-portplan/internal/testbed/browser"
)

const newServices = `
resource "portplan_service" "many" {
  count = var.n
  name  = "new-${count.index}"
  pool  = "all"
  ports = { http = {} }
}`

// lengthenHistory releases and restores a crowd's copies until its history has some number of changes.
func lengthenHistory(b *testing.B, setting string, changes int) {
	b.Helper()
	file, err := sqlite.Open(strings.TrimPrefix(setting, "PORTPLAN_STORE="))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	options := ledger.Options{Workspace: "test", Now: time.Now}
	run := ledger.NewRun(file, options)
	snapshot, problems := run.Snapshot(b.Context(), "all")
	if problems.Failed() {
		b.Fatal(problems)
	}
	copies := slices.DeleteFunc(snapshot.Claims, func(claim *ledger.Claim) bool { return !strings.HasPrefix(claim.Name, "copy-") })
	for made := len(copies); made < changes; {
		var selection ledger.Selection
		var states []ledger.State
		for _, claim := range copies[:min(len(copies), (changes-made+1)/2)] {
			selection.Owners = append(selection.Owners, claim.Owner)
			contents := func() (ledger.Contents, error) { return claim.Contents, nil }
			states = append(states, ledger.State{Pool: "all", Owner: claim.Owner, Token: claim.Token, Revision: claim.Revision, Contents: contents})
		}
		_, releasing := run.Release(b.Context(), "all", selection)
		_, rebuilding := run.Rebuild(b.Context(), "all", []ledger.StateFile{{Resources: states}}, false)
		// A new run drops the holds that the release has left, so that only history remains.
		reopening := ledger.NewRun(file, options).Reopen(b.Context(), "all", true)
		problems = slices.Concat(problems, releasing, rebuilding, reopening)
		made += 2 * len(states)
	}
	if problems.Failed() {
		b.Fatal(problems)
	}
}

// medianOfThree runs an action three times.
func medianOfThree(action func()) float64 {
	var seconds []float64
	for range 3 {
		began := time.Now()
		action()
		seconds = append(seconds, time.Since(began).Seconds())
	}
	slices.Sort(seconds)
	return seconds[1]
}

var commandLines = []string{
	"who 31022", "status all", "log all --port 31022", "workspaces", "metrics", "check", "report", "release --workspace cop*",
}

// BenchmarkCommand times the command on a small pool, and on one of 60,000 claims
// and 100,000 changes. It also times the large one's report in a browser.
func BenchmarkCommand(b *testing.B) {
	setting := crowd(b, 60_000, 1, 1)
	lengthenHistory(b, setting, 100_000)
	small, large := workspace(b, newServices, crowd(b, 100, 1, 1)), workspace(b, newServices, setting)
	page, tab := []byte(large.MustPortplan("report").Output), browser.Start(b)
	timeBoth := func(label string, action func(w *testbed.Workspace)) {
		printRow(label, medianOfThree(func() { action(small) }), medianOfThree(func() { action(large) }))
	}
	inPage := func(script string) func() {
		return func() { tab.Do(chromedp.Evaluate(script+"; document.body.offsetHeight", nil)) }
	}
	search := func(text string) func() {
		return inPage(fmt.Sprintf(`byId("search").value = %q; byId("search").dispatchEvent(new Event("input"))`, text))
	}
	oneRound(b, func() {
		printHeading("Seconds", "100 claims", "60,000 claims")
		timeBoth("`terraform plan` of one service", func(w *testbed.Workspace) { w.Must("plan", "-var=n=1") })
		for _, line := range commandLines {
			timeBoth("`portplan "+line+"`", func(w *testbed.Workspace) { w.MustPortplan(strings.Fields(line)...) })
		}
		printHeading(fmt.Sprintf("The large report (%d MB) in Chromium", len(page)>>20), "Seconds")
		printRow("Open", medianOfThree(func() { tab.Open(page) }))
		printRow("Search for a port", medianOfThree(search("31022")))
		printRow("Search for a name", medianOfThree(search("copy-1")))
		printRow("Sort by owner", medianOfThree(inPage(`document.querySelector("th[data-column=owner] button").click()`)))
	})
	if incidents := tab.Incidents(); len(incidents) > 0 {
		b.Fatal(incidents)
	}
}

// BenchmarkHistory times 200 services beside 1,000 others, with a short history and with a full one.
func BenchmarkHistory(b *testing.B) {
	var short, full []lifeCycle
	for b.Loop() {
		short = append(short, runLifeCycle(b, workspace(b, newServices, crowd(b, 1000, 1, 1)), 200))
		setting := crowd(b, 1000, 1, 1)
		lengthenHistory(b, setting, 100_000)
		full = append(full, runLifeCycle(b, workspace(b, newServices, setting), 200))
	}
	printHeading("Seconds", "First plan", "Apply", "No change", "One more")
	printRow("1,000 changes", median(short).cells()[:phases]...)
	printRow("100,000 changes", median(full).cells()[:phases]...)
	printRow("Ratio", median(full).over(median(short))...)
}
