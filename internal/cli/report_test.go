package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
	"github.com/portplan/terraform-provider-portplan/internal/testbed/browser"
)

// markup is a workspace's name, which may be any line of text.
const markup = `</script><img src=x><b>{{data}} & "co"`

func TestReportInChromium(t *testing.T) {
	t.Parallel()
	w := testbed.NewWorkspace(t, testbed.Terraform, "PORTPLAN_WORKSPACE="+markup, "PORTPLAN_STORE=ledger.db").Configure(`
resource "portplan_pool" "fleet" {
  name       = "fleet"
  ports      = "8000-8019"
  roles      = { admin = "8015-8019" }
  unique_per = ["address"]
}
resource "portplan_pool" "media" {
  name  = "media"
  ports = "20000-29999"
  teams = { calls = { workspaces = ["*"], max_ports = 500 } }
}
resource "portplan_app" "db" {
  count     = 2
  name      = "db-${count.index}"
  pool      = portplan_pool.fleet.name
  addresses = ["10.0.0.${count.index + 1}"]
  labels    = { shard = count.index }
  ports     = { sql = { host_port = 8012 } }
}
resource "portplan_service" "voice" {
  name  = "voice"
  pool  = portplan_pool.media.name
  ports = merge({ rtp = { port = 20000, size = 100 } }, { for n in range(150) : "p${n}" => { port = 21000 + n } })
}`)
	w.Apply()
	tab := browser.Start(t)
	open := func() {
		page, err := w.PortplanCommand("report").Output()
		if err != nil {
			t.Fatal(err)
		}
		tab.Open(page)
	}

	open()
	tab.Expect("#found", "153 entries in all pools.")
	tab.Expect("#closures p")
	tab.Expect("#maps h2", "fleet", "media")

	// Ten tiles make a row, so 8012 is the third of the second.
	var at struct{ X, Y float64 }
	tab.Evaluate(`{ const box = document.querySelector("canvas").getBoundingClientRect();
		({X: box.left + 48 + (box.width - 48) * 0.25, Y: box.top + box.height * 0.75}) }`, &at)
	tab.Do(chromedp.MouseEvent(input.MouseMoved, at.X, at.Y), chromedp.WaitVisible("#tip", chromedp.ByQuery))
	tab.Expect("#tip", fmt.Sprintf("8012: claimed\napp/db-0, port sql, on 10.0.0.1, workspace %s\napp/db-1, port sql, on 10.0.0.2, workspace %[1]s", markup))
	tab.Do(chromedp.MouseClickXY(at.X, at.Y))
	tab.Expect("td.owner", "app/db-0", "app/db-1")
	tab.Expect("td.workspace", markup, markup)
	tab.Expect("td.labels", "shard=0", "shard=1")
	tab.Expect("img, b")

	tab.Type("#search", "20050")
	tab.Expect("td.port", "20000-20099")
	tab.Expect("td.team", "calls")
	tab.Expect(".teams td", "calls", "250", "500", "50%", "-", "*")
	tab.Expect(".legend li:nth-child(-n+5)", "250 claimed", "0 held by plans", "9,750 available", "0 static", "0 excluded")

	w.Must("destroy", "-auto-approve", "-target=portplan_app.db[0]")
	open()
	tab.Type("#search", "10.0.0.1:8012")
	verdicts, who := tab.Texts("#verdicts p"), w.MustPortplan("who", "10.0.0.1:8012")
	if len(verdicts) != 2 || !strings.HasPrefix(verdicts[1], "Before, app/db-0 had it") {
		t.Errorf("of a port that was just freed, the page says %q", verdicts)
	}
	w.Expect(who, verdicts...)

	w.PipeToPortplan(w.PullState(), "rebuild", "-")
	open()
	tab.Expect("nav mark", "CLOSED", "CLOSED")
	if banners := tab.Texts("#closures p"); len(banners) != 2 || !strings.Contains(banners[0], "is CLOSED") {
		t.Errorf("the banners of two closed pools are %q", banners)
	}
	if incidents := tab.Incidents(); len(incidents) > 0 {
		t.Errorf("the page caused %q", incidents)
	}
}
