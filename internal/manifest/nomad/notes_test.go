package nomad_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/manifesttest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/nomad"
)

// expectNote plans a job, which must have just one note with a phrase, or none if that is empty.
func expectNote(t *testing.T, text, phrase string) manifest.App {
	t.Helper()
	m, _ := manifesttest.RoundTrip(t, nomad.Reader(nil), text)
	var want []string
	if phrase != "" {
		want = []string{phrase}
	}
	if !slices.EqualFunc(m.Notes, want, strings.Contains) {
		t.Errorf("the notes are %q, want %q, for\n%s", m.Notes, want, text)
	}
	return m.Apps["a/b"]
}

func TestPinningIsNotedWhereTwoInstancesCanRun(t *testing.T) {
	for _, c := range []struct{ job, group, want string }{
		{"", "count = 2", "it has several"},
		{"", "scaling { max = 2 }", "it has several"},
		{"", "update { canary = 1 }", "a canary"},
		{"update { canary = 1 }", "update { max_parallel = 1 }", "a canary"},
		{"periodic {}", "", "its runs can overlap"},
		{"parameterized {}", "", "its runs can overlap"},
		{"", "count = 1", ""},
		{"update { canary = 1 }", "update { canary = 0 }", ""},
		{"periodic { prohibit_overlap = true }", "", ""},
		{`type = "system"`, "update { canary = 10 }", ""},
		{"constraint { distinct_hosts = true }", "count = 2", ""},
		{"", "count = 2\nconstraint { operator = \"distinct_hosts\" }", ""},
	} {
		text := "job \"a\" {\n" + c.job + "\ngroup \"b\" {\n" + c.group + "\nnetwork {\nport \"p\" {}\n}\n}\n}\n"
		expectNote(t, text, c.want)
		expectNote(t, strings.Replace(text, `"p" {}`, `"p" { static = 80 }`, 1), "")
	}
	for fields, want := range map[string]string{
		`"Update": {"Canary": 1}`:               "a canary",
		`"ParameterizedJob": {}`:                "its runs can overlap",
		`"Periodic": {"ProhibitOverlap": true}`: "",
		`"Update": {"Canary": 1}, "Constraints": [{"Operand": "distinct_hosts"}], "Periodic": null`: "",
	} {
		expectNote(t, `{"ID": "a", `+fields+`, "TaskGroups": [{"Name": "b", "Networks": [{"DynamicPorts": [{"Label": "p"}]}]}]}`, want)
	}
}

func task(driver, config string) string {
	return "task \"" + driver + "\" {\ndriver = \"" + driver + "\"\nconfig {\n" + config + "\n}\n}\n"
}

func TestOnlyAContainersDriverMapsAPort(t *testing.T) {
	const (
		mapped      = "network {\nport \"p\" { to = 80 }\n}\nservice { port = \"p\" }\n"
		listed      = `ports = ["p"]`
		unmapped    = `nothing maps port "p" of a/b to 80`
		unpublished = `cannot be reached, because no container publishes its port; add "p" to ports`
	)
	for _, c := range []struct {
		body    string
		network manifest.Network
		note    string
	}{
		{mapped + task("docker", listed), manifest.Bridge, ""},
		{mapped + task("podman", `ports = concat(["p"], [])`), manifest.Bridge, ""},
		{mapped + task("docker", "ports = var.unknown"), manifest.Bridge, ""},
		{mapped + task("docker", listed) + task("exec", ""), manifest.Bridge, ""},
		{mapped + task("qemu", ""), manifest.Bridge, ""},
		{strings.Replace(mapped, "{\n", "{\nmode = \"bridge\"\n", 1) + task("exec", ""), manifest.Bridge, ""},
		{strings.Replace(mapped, `"p" }`, "\"p\"\naddress_mode = \"driver\" }", 1) + task("docker", ""), manifest.Bridge, ""},
		{mapped + task("docker", ""), manifest.Bridge, unpublished},
		{mapped + task("docker", `ports = flatten([])`), manifest.Bridge, unpublished},
		{mapped + task("docker", listed+"\nnetwork_mode = \"host\""), manifest.Host, unmapped},
		{mapped + task("exec", ""), manifest.Host, unmapped},
		{mapped + task("raw_exec", "") + task("docker", ""), manifest.Host, unmapped},
		{`network { port "p" { static = 80, to = 80 } }` + task("exec", ""), manifest.Host, ""},
		{`task "c" { driver = "docker", service { port = "p" }, resources { network { port "p" {} } } }`, manifest.Host, ""},
	} {
		app := expectNote(t, group(c.body), c.note)
		if app.Network != c.network || c.note == unmapped && app.Ports["p"]["container_port"] != "" {
			t.Errorf("the app is %v, want a %s network, for\n%s", app, c.network, c.body)
		}
	}
}

func TestAServiceThatLooksLikeUDPIsNoted(t *testing.T) {
	const note = "looks like UDP"
	for service, want := range map[string]string{
		`port = "dns_udp"`: note,
		`port = "p", tags = ["a", "traefik.udp.routers"]`: note,
		`port = "p", name = "game-UDP"`:                   note,
		`port = "p", name = "cloudportal"`:                "",
		`port = "DNS"`:                                    note,
		`port = "time"`:                                   note,
		`port = "DNS", tags = ["tcp"]`:                    "",
		`port = "p", name = "dns"`:                        "",
	} {
		expectNote(t, group(`network { port "p" {}, port "dns_udp" {}, port "DNS" {}, port "time" { static = 123 } }`+"\nservice { "+service+" }"), want)
	}
}

func TestOnePortOnTwoHostNetworksIsNoted(t *testing.T) {
	const (
		inHCL  = `job "a" { group "b" { network { port "p" { static = 80 } } }, group "c" { network { port "p" { static = 80, host_network = "NAME" } } } }`
		inJSON = `{"ID": "a", "TaskGroups": [{"Name": "b", "Networks": [{"ReservedPorts": [{"Label": "p", "Value": 80}]}]},
			{"Name": "c", "Networks": [{"ReservedPorts": [{"Label": "p", "Value": 80, "HostNetwork": "NAME"}]}]}]}`
	)
	for _, text := range []string{inHCL, inJSON} {
		expectNote(t, strings.Replace(text, "NAME", "private", 1), `a/c has host port 80 on host_network "private", and a/b has it on host_network "default"`)
		expectNote(t, strings.Replace(text, "NAME", "default", 1), "")
	}
}
