package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

func TestStatusCountsTeamsAsTheirQuotasDo(t *testing.T) {
	one, two := claimOf(ledger.App, "one", "pay/eu", ports.Between(80, 82), "a"), claimOf(ledger.App, "two", "pay/us", ports.One(80), "b")
	replacement := claimOf(ledger.App, "two-again", "pay/us", ports.One(80), "b")
	replacement.Replaces, one.AlsoIn = []string{two.Token}, []string{"lab"}
	s := snapshotOf(t, "fleet", allocator.Definition{Ports: "80-89", UniquePer: []string{"address"}}, []*ledger.Claim{one, two, replacement})
	s.Policy = &policy.Definition{Teams: map[string]policy.Team{
		"payments": {Workspaces: []string{"pay/*"}, MaxPorts: new(5)},
		"labs":     {Workspaces: []string{"lab*"}, MaxPortsPerWorkspace: new(2)},
	}}

	sum := summarise(s, "a")
	text := printed(false, func(p *printer) {
		printTeams(p, sum)
		printWorkspaces(p, sum)
	})
	want := `
TEAM      PORTS  QUOTA  FULL  PER WORKSPACE  WORKSPACES
labs      0      -      -     2              lab*
payments  4      5      80%   -              pay/*

WORKSPACE          CLAIMS  PORTS  TEAM
pay/eu (also lab)  1       3      payments
platform           1       0      -
`
	if text != want {
		t.Errorf("status prints\n%s\nwant\n%s", text, want)
	}
	encoded, _ := json.Marshal(sum)
	for _, part := range []string{
		`{"team":"payments","workspaces":["pay/*"],"roles":[],"names":[],"used":4,"max_ports":5,"max_ports_per_workspace":null}`,
		`{"workspace":"pay/eu","also_in":["lab"],"team":"payments","claims":1,"claimed":3}`,
	} {
		if !strings.Contains(string(encoded), part) {
			t.Errorf("status --json lacks %s:\n%s", part, encoded)
		}
	}
}
