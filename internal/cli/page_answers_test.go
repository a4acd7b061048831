package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/testbed/browser"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// fields is what is entered into the page.
type fields struct {
	Search    string `json:"search"`
	Pool      string `json:"pool"`
	Workspace string `json:"workspace"`
	Team      string `json:"team"`
	Address   string `json:"address"`
}

// shown is what the page then says. Rows are as rowText writes them, and sorted.
type shown struct {
	Verdicts, Rows, Legend, Card, Maps, Teams []string
	Found                                     string
}

const enterEach = `%s.map((fields) => {
	for (const [id, value] of Object.entries(fields)) {
		const field = document.getElementById(id);
		if (field.value === value) continue;
		field.value = value;
		field.dispatchEvent(new Event("input"));
	}
	const texts = (selector, within = document) => [...within.querySelectorAll(selector)].map((e) => e.textContent);
	return {
		verdicts: texts("#verdicts p"), found: texts("#found")[0], maps: texts("#maps h2"), teams: texts(".teams td"),
		legend: texts(".legend li:nth-child(-n+5)"), card: texts("nav [aria-pressed=true] small"),
		rows: [...document.querySelectorAll("#rows tr")].map((row) => row.className + texts(".port, .pool, .owner", row).join(" ")).sort(),
	};
})`

// enter fills the page's fields in with each case in turn.
func enter(tab *browser.Tab, cases ...fields) (results []shown) {
	encoded, _ := json.Marshal(cases)
	tab.Evaluate(fmt.Sprintf(enterEach, encoded), &results)
	return results
}

func rowTexts(s *ledger.Snapshot, allocations []ledger.Allocation, holds []ledger.Hold) []string {
	return slices.Concat(
		each(allocations, func(a ledger.Allocation) string {
			return fmt.Sprint(a.Block, " ", s.Name, " ", ownerText(a.Claim.Owner))
		}),
		each(holds, func(h ledger.Hold) string { return fmt.Sprint("held", h.Block, " ", s.Name, " ", ownerText(h.Owner)) }),
	)
}

func expectSame(t *testing.T, entered fields, part string, got, want []string) {
	t.Helper()
	if part == "rows" {
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("for %+v the page's %s are\n%s\nwant\n%s", entered, part, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// spellings has each generated address as people write it, one that nobody has, and every address.
var spellings = []string{"", "10.0.0.1", "::ffff:10.0.0.10", "2001:DB8:0:0::0001", "DB-2.", "10.0.0.99", "0.0.0.0"}

func TestThePageAnswersAsTheCommandDoes(t *testing.T) {
	t.Parallel()
	tab := browser.Start(t)
	for seed := range uint64(2) {
		l := generateLedger(t, seed)
		tab.Open(l.page(t))
		comparePorts(t, tab, l)
		compareStatus(t, tab, l)
		compareNames(t, tab, l)
	}
	if incidents := tab.Incidents(); len(incidents) > 0 {
		t.Errorf("the page caused %q", incidents)
	}
}

func comparePorts(t *testing.T, tab *browser.Tab, l madeLedger) {
	t.Helper()
	var cases []fields
	for number := range generatedNumbers.All() {
		for i, address := range spellings[:6] {
			if strings.Contains(address, ":") {
				address = "[" + address + "]"
			}
			protocol := []string{"", "/tcp", "/UDP"}[(number+i)%3]
			pool := []string{"", "", "", "fleet", ""}[(number+i)%5]
			cases = append(cases, fields{Search: fmt.Sprint(address, ":", number, protocol), Pool: pool})
		}
	}
	for i, got := range enter(tab, cases...) {
		q, err := parseQuestion(cases[i].Search, cases[i].Pool, "")
		if err != nil {
			t.Fatal(err)
		}
		asked := slices.DeleteFunc(slices.Clone(l.snapshots), func(s *ledger.Snapshot) bool { return q.pool != "" && s.Name != q.pool })
		answers, _ := askAboutPort(asked, l.history, q)
		var verdicts, rows []string
		for _, a := range answers {
			verdicts = append(verdicts, a.headline(q))
			if a.last != nil {
				verdicts = append(verdicts, freeingText(a.last))
			}
			rows = append(rows, rowTexts(a.snapshot, a.allocations, a.holds)...)
		}
		if len(answers) == 0 {
			verdicts = []string{fmt.Sprintf("Port %d is in no pool.", q.port)}
		}
		expectSame(t, cases[i], "verdicts", got.Verdicts, verdicts)
		expectSame(t, cases[i], "rows", got.Rows, rows)
	}
}

func compareStatus(t *testing.T, tab *browser.Tab, l madeLedger) {
	t.Helper()
	for _, s := range slices.DeleteFunc(slices.Clone(l.snapshots), func(s *ledger.Snapshot) bool { return !inUse(s) }) {
		for _, spelling := range spellings {
			address := topology.CanonicalAddress(spelling)
			sum, on := summarise(s, address), s.On(address)
			card := fmt.Sprintf("%s full%s, %d available", sum.fullness(), onText(s, address), sum.Available)
			if s.Pool == nil {
				card = fmt.Sprintf("Not defined, %d claimed", sum.Claimed)
			}
			cases := []fields{{Pool: s.Name, Address: spelling}, {Pool: s.Name, Search: spelling}}
			for i, got := range enter(tab, cases...) {
				expectSame(t, cases[i], "cards", got.Card, []string{card})
				expectSame(t, cases[i], "maps", got.Maps, []string{s.Name + onText(s, address)})
				expectSame(t, cases[i], "teams", got.Teams, each(slices.Concat(each(sum.Teams, teamRow)...), orDash))
				expectSame(t, cases[i], "counts", got.Legend, strings.Split(fmt.Sprintf(
					"%d claimed,%d held by plans,%d available,%d static,%d excluded", sum.Claimed, sum.Held, sum.Available, sum.Static, sum.Excluded), ","))
				if s.Pool.UniquePer().Address || address == "" {
					expectSame(t, cases[i], "rows", got.Rows, rowTexts(s, on.Allocations, plannedHolds(on)))
				}
			}
		}
	}
}

func compareNames(t *testing.T, tab *browser.Tab, l madeLedger) {
	t.Helper()
	expectRows := func(entered fields, keep func(*ledger.Snapshot, *ledger.Claim) bool) {
		t.Helper()
		var rows []string
		for _, s := range l.snapshots {
			allocations := slices.DeleteFunc(slices.Clone(s.Allocations), func(a ledger.Allocation) bool { return !keep(s, a.Claim) })
			holds := slices.DeleteFunc(plannedHolds(s), func(h ledger.Hold) bool { return !keep(s, &ledger.Claim{Owner: h.Owner, Workspace: h.Workspace}) })
			rows = append(rows, rowTexts(s, allocations, holds)...)
		}
		if len(rows) == 0 {
			t.Fatalf("the ledger has nothing for %+v", entered)
		}
		expectSame(t, entered, "rows", enter(tab, entered)[0].Rows, rows)
	}
	for _, name := range []string{"shop", "shop-eu", "team 7", "1482", "renamed"} {
		inWorkspace := func(_ *ledger.Snapshot, c *ledger.Claim) bool {
			return c.Workspace == name || slices.Contains(c.AlsoIn, name)
		}
		expectRows(fields{Search: name}, inWorkspace)
		expectRows(fields{Workspace: name}, inWorkspace)
	}
	inTeam := func(s *ledger.Snapshot, c *ledger.Claim) bool {
		return s.Pool != nil && strings.HasPrefix(c.Workspace, "shop")
	}
	expectRows(fields{Search: "retail"}, inTeam)
	expectRows(fields{Team: "retail"}, inTeam)
	expectRows(fields{Search: "tier=web"}, func(_ *ledger.Snapshot, c *ledger.Claim) bool { return c.Labels["tier"] == "web" })
	for _, name := range []string{"web-1", "idea-2", ownerText(l.snapshots[0].Claims[0].Owner)} {
		expectRows(fields{Search: name}, func(s *ledger.Snapshot, c *ledger.Claim) bool {
			a := lookUpName(s, name)
			return slices.Contains(a.claims, c) || slices.ContainsFunc(a.holds, func(h ledger.Hold) bool { return h.Owner == c.Owner })
		})
	}
}

// The page's data asks about each number and address with a part of the history, where who gives it all.
func TestThePageKnowsEveryFormerOwner(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		l := generateLedger(t, seed)
		s := l.snapshots[0]
		pool := newPagePool(s, l.events[s.Name])
		for number := range generatedNumbers.All() {
			for _, address := range append([]string{"10.0.0.99"}, generatedAddresses...) {
				var got, want string
				for _, former := range slices.Concat(pool.Elsewhere.Former, orZero(pool.On[address]).Former) {
					if former.Port <= number && number <= max(former.Port, former.Last) {
						got = former.Text
					}
				}
				if last := ledger.LastFreeing(l.events[s.Name], s.Pool.UniquePer(), number, address); last != nil {
					want = freeingText(last)
				}
				if got != want {
					t.Fatalf("seed %d, port %d on %s: the page has %q, want %q", seed, number, address, got, want)
				}
			}
		}
	}
}
