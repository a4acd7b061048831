package acceptance_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestWhoAndStatusInAPoolWithTeams(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.OpenTofu)
	applied := []string{
		poolBlock("50-59", `unique_per = ["address", "protocol"]`, `teams = { infra = { workspaces = ["co*"], max_ports = 5 } }`),
		appBlock("dns", `query = { host_port = 53, protocol = "udp" }`, ownPool, `name = "core/dns"`, `addresses = ["10.0.0.5"]`, `labels = { zone = "a", tier = "core" }`),
		serviceBlock("dns", "admin = { port = 55, size = 2 }", ownPool, `name = "core/dns"`),
		appBlock("digits", "http = { host_port = 58 }", ownPool, `name = "53"`),
	}
	s := l.siteNamed("core", applied...)
	s.Apply()
	preview := l.siteNamed("preview", appBlock("idea", "http = { host_port = 59 }", sharedPool), `
data "portplan_pool" "nodes" { name = "nodes" }
output "allocations" { value = data.portplan_pool.nodes.allocations }`)
	preview.Must("plan", "-out=saved")

	for _, port := range []string{"53", "53/UDP", ":53", "10.0.0.5:53/udp", "[::ffff:10.0.0.5]:53"} {
		s.runs(0, "who "+port, "is claimed.", "LABELS app/core/dns query 53/udp 10.0.0.5 core", "tier=core, zone=a")
	}
	s.lacks(s.runs(0, "who 53/tcp", "is claimed, but not for tcp."), "app/core/dns")
	s.runs(0, "who 10.0.0.6:53", "port 53 on 10.0.0.6 is free")

	s.runs(0, "who core/dns", `"core/dns" has 3 ports`, "app/core/dns query 53/udp", "tier=core, zone=a", "service/core/dns admin 55-56/tcp")
	s.lacks(s.runs(0, "who service/core/dns", "has 2 ports"), "app/core/dns", "LABELS")
	s.runs(0, "who app/core/dns --address 10.0.0.6", "It is on another address.")
	s.runs(0, "who app/53", "app/53 http 58/tcp")
	s.runs(0, "who idea", "is planned, and not applied", "app/idea", "59/tcp all preview")
	s.runs(0, "who nodes", "WITH NO PORT WORKSPACE pool/nodes core")
	s.runs(0, "who core/dsn", `No pool has an owner named "core/dsn". Did you mean "core/dns"?`)
	s.runs(0, "who core --pool nodes", `Pool "nodes" has no owner named "core".`)
	for line, phrase := range map[string]string{
		"who 50-59":                          "is not a port",
		"who 10.0.0.5":                       "is not a port",
		"who 53/tpc":                         "is not a transport protocol",
		"who core/*":                         "neither a port nor an owner's name",
		"who 10.0.0.5:53 --address 10.0.0.6": "different addresses",
	} {
		s.runs(2, line, phrase)
	}

	s.runs(0, "status nodes", "infra 4 5 80% - co*", "PORTS TEAM core 4 4 infra")

	// The command says all that the data source does, in the same words.
	var plan struct {
		OutputChanges struct {
			Allocations struct{ After []map[string]any }
		} `json:"output_changes"`
	}
	if err := json.Unmarshal([]byte(preview.Must("show", "-json", "saved").Output), &plan); err != nil {
		t.Fatal(err)
	}
	var answers []struct{ Claims []map[string]any }
	s.reads(&answers, 0, "who core/dns")
	for i, labels := range []map[string]any{{"tier": "core", "zone": "a"}, {}} {
		want := plan.OutputChanges.Allocations.After[i]
		want["labels"], want["also_in"] = labels, []any{}
		if got := answers[0].Claims[i]; !reflect.DeepEqual(got, want) {
			t.Errorf("who says %v, want %v", got, want)
		}
	}
}
