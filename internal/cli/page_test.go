package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/testbed/browser"
)

// sampleLedger has a pool of every port with 165 claims, one with 400, and a scattered one.
func sampleLedger(t testing.TB) madeLedger {
	var wide, nodes []*ledger.Claim
	for i := range 165 {
		wide = append(wide, claimOf(ledger.Service, fmt.Sprint("wide-", i), "edge", ports.One(1000+i*363)))
	}
	for i := range 400 {
		nodes = append(nodes, claimOf(ledger.App, fmt.Sprint("node-", i), []string{"shop", "=SUM(1)"}[min(i/186, 1)], ports.One(62000+i)))
	}
	nodes[0].Addresses = []string{"10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5"}
	nodes[1].Addresses = []string{"10.0.0.10"}

	var scattered ports.Set
	for i := range 60 {
		scattered.Add(ports.One(22 + i*1000))
	}
	early, planned, late := claimOf("port", "early", "vms", ports.One(2022)), claimOf("port", "planned", "vms", ports.One(22)), claimOf("port", "late", "vms", ports.One(1022))
	planned.Created, late.Created = early.Created+3600, early.Created+7200
	return madeLedger{snapshots: []*ledger.Snapshot{
		snapshotOf(t, "nodes", allocator.Definition{Ports: "62000-62499", Exclude: "62490-62499"}, nodes),
		snapshotOf(t, "scattered", allocator.Definition{Ports: scattered.String()}, []*ledger.Claim{early, late}, holdOf(planned)),
		snapshotOf(t, "wide", allocator.Definition{Ports: "1-65535"}, wide),
	}}
}

// patchesOf counts the separate patches of a colour on the first map, and their pixels.
func patchesOf(tab *browser.Tab, colour string) (found struct{ Patches, Pixels int }) {
	tab.Evaluate(`{
		const canvas = document.querySelector("canvas");
		const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		const wanted = parseInt(getComputedStyle(canvas).getPropertyValue("--`+colour+`").slice(1), 16);
		const is = (i) => data[4 * i + 3] === 255 && (data[4 * i] << 16 | data[4 * i + 1] << 8 | data[4 * i + 2]) === wanted;
		const pixels = [...Array(data.length / 4).keys()].filter(is);
		({ patches: pixels.filter((i) => !is(i - 1) && !is(i - width)).length, pixels: pixels.length });
	}`, &found)
	return found
}

func TestUsingThePage(t *testing.T) {
	t.Parallel()
	tab, sample := browser.Start(t), sampleLedger(t).page(t)
	for _, try := range []func(*testing.T, *browser.Tab){trySearches, tryTheURL, tryPrintingAndCopying, tryTheMaps, tryAPhone} {
		tab.Open(sample)
		try(t, tab)
	}
	if incidents := tab.Incidents(); len(incidents) > 0 {
		t.Errorf("the page caused %q", incidents)
	}
}

func trySearches(t *testing.T, tab *browser.Tab) {
	for entered, want := range map[fields]string{
		{Search: "62398–62401"}:                      "2 entries in all pools for port 62398-62401.",
		{Search: "62001, 62005"}:                     "2 entries in all pools for port 62001 and port 62005.",
		{Search: "NODE-39 shop"}:                     `1 entry in all pools for text "node-39" and text "shop".`,
		{Search: "10.0.0.1", Pool: "nodes"}:          `399 entries in pool "nodes" for address 10.0.0.1.`,
		{Search: "10.0.0.9:62001"}:                   "1 entry in all pools for port 10.0.0.9:62001.",
		{Workspace: "sho"}:                           `No workspace named "sho"`,
		{Address: "10.0.0.01"}:                       `"10.0.0.01" is not an IP address or a host name.`,
		{Search: "10.0.0.1:80", Address: "10.0.0.2"}: "Give one address at a time",
	} {
		if got := enter(tab, entered)[0].Found; !strings.HasPrefix(got, want) {
			t.Errorf("for %+v the page says %q, want %q", entered, got, want)
		}
	}
	for _, typo := range []string{"70000", "62,001", "62009-62001", "62001/tpc", "10.0.0.256"} {
		enter(tab, fields{Search: typo})
		if notes := tab.Texts("#notes p"); len(notes) == 0 || !strings.Contains(notes[0], "is not a port") {
			t.Errorf("for %q the page notes %q", typo, notes)
		}
	}
	enter(tab, fields{Search: "62398-62501", Pool: "nodes"})
	tab.Expect(".verdict", `In pool "nodes", ports 62398-62501 are: 2 claimed, 90 available, 10 excluded, 2 outside its range.`)

	// A whole name comes first, and the names that contain it are a click away.
	enter(tab, fields{Search: "node-39"})
	tab.Expect("td.owner", "app/node-39")
	tab.Expect("#detours button", `Search instead for text "node-39" (11)`)
	tab.Click("#detours button")
	tab.Expect("#found", `11 entries in all pools for text "node-39".`)

	enter(tab, fields{Search: "62000"})
	tab.Expect("td.addresses .more", " and 3 more")
	tab.Click("td.addresses summary")
	tab.Expect("td.addresses details[open]", "10.0.0.1, 10.0.0.2 and 3 more10.0.0.3, 10.0.0.4, 10.0.0.5")
}

func tryTheURL(_ *testing.T, tab *browser.Tab) {
	tab.Type("#workspace", "vms")
	tab.Click("th[data-column=since] button")
	tab.Expect("td.owner", "port/early", "port/planned", "port/late")
	tab.Expect("td.until", "", "2026-03-08 01:00", "")
	tab.Click("th[data-column=since] button")
	tab.Type("#search", "early")
	tab.Do(chromedp.Reload())
	tab.Expect("td.owner", "port/early")

	// One step back undoes all the keystrokes of a search.
	tab.Evaluate("history.back()", nil)
	tab.Do(chromedp.WaitReady("#rows tr:nth-child(3)", chromedp.ByQuery))
	tab.Expect("td.owner", "port/late", "port/planned", "port/early")
}

func tryPrintingAndCopying(t *testing.T, tab *browser.Tab) {
	if rows := enter(tab, fields{Workspace: "shop"})[0].Rows; len(rows) != 186 {
		t.Errorf("a workspace with 186 ports has %d rows", len(rows))
	}
	enter(tab, fields{Pool: "nodes"})
	tab.Expect("#rest", "These are the first 100 of 400 entries.")

	var copied string
	tab.Evaluate(`addEventListener("copy", (event) => (window.copied = event.clipboardData.getData("text/plain")))`, nil)
	tab.Click("#copy")
	tab.Evaluate("window.copied", &copied)
	if !strings.Contains(copied, "10.0.0.4, 10.0.0.5\tshop") || !strings.HasSuffix(copied, "app/node-399\thttp\tall\t'=SUM(1)\t2026-03-01 00:00\t\n") || strings.Count(copied, "\n") != 401 {
		t.Errorf("the copy is\n%s", copied)
	}

	var printed struct{ Rows, Folded, Overflow int }
	tab.Evaluate(`addEventListener("beforeprint", () => (window.printed = {
		rows: document.querySelectorAll("#rows tr").length, folded: document.querySelectorAll("details:not([open])").length }))`, nil)
	tab.Do(chromedp.ActionFunc(func(ctx context.Context) error {
		_, _, err := page.PrintToPDF().WithPageRanges("1").Do(ctx)
		return err
	}))
	// A sheet of A4 has about 700 pixels between its margins.
	tab.Do(emulation.SetEmulatedMedia().WithMedia("print"), chromedp.EmulateViewport(700, 1000))
	tab.Evaluate(`({ ...window.printed, overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth })`, &printed)
	tab.Do(emulation.SetEmulatedMedia(), chromedp.ResetViewport())
	if printed.Rows != 400 || printed.Folded+printed.Overflow > 0 {
		t.Errorf("the print has %+v", printed)
	}
	tab.Click("#more")
	tab.Expect("#rest")
}

func tryTheMaps(t *testing.T, tab *browser.Tab) {
	tab.Expect("#maps h2", "nodes", "scattered", "wide")
	tab.Click("nav button:nth-child(2)")
	tab.Expect("#maps h2", "scattered")
	tab.Expect("td.port", "22", "1022", "2022")
	if free := patchesOf(tab, "available"); free.Pixels < 57*20*20 {
		t.Errorf("the 57 free cells of a scattered pool have %d pixels", free.Pixels)
	}

	tab.Type("#search", "1363")
	tab.Expect(".verdict", `In pool "scattered", port 1363 is outside its range.`)
	tab.Expect("#detours button", "Clear the filters, which hide 1 entry")
	tab.Click("#detours button")
	tab.Expect("#maps h2", "wide")
	tab.Expect("td.owner", "service/wide-1")
	if dimmed := patchesOf(tab, "dimmed"); dimmed.Patches != 164 {
		t.Errorf("the map dims %d claims, want all but the one in the table", dimmed.Patches)
	}
}

func tryAPhone(t *testing.T, tab *browser.Tab) {
	tab.Do(chromedp.EmulateViewport(390, 664))
	enter(tab, fields{Pool: "wide"})
	if drawn := patchesOf(tab, "claimed"); drawn.Patches != 165 {
		t.Errorf("the map has %d of 165 claims", drawn.Patches)
	}
	enter(tab, fields{Search: "62000"})
	var inView []bool
	tab.Evaluate(`[...document.querySelectorAll(".verdict, #rows td")].map((e) => e.getBoundingClientRect())
		.map((box) => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)`, &inView)
	if len(inView) == 0 || slices.Contains(inView, false) {
		t.Errorf("which parts of the answer are in view: %v", inView)
	}
}
