package acceptance_test

import (
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

var early = scenarios{
	"for what other workspaces own": func(l lab) {
		platform := l.platform("100-102", `static = "102"`, lowest)
		l.site(appBlock("web", "a = {}, b = {}", sharedPool)).Apply()

		l.site(
			appBlock("full", "http = {}", sharedPool),
			appBlock("taken", "http = { host_port = 101 }", sharedPool),
			appBlock("web", "http = { host_port = 102 }", sharedPool),
			appBlock("lost", "http = {}", `pool = "nodez"`),
		).Refuses("plan",
			"Pool is full", "It has 3 ports: 2 taken, 1 static, 0 free",
			`port 101 belongs to app "web" (its port "b")`,
			"Name is taken", `id = "nodes/web"`, "moved block",
			`has no pool "nodez"`, "pool = portplan_pool.<name>.name")
		platform.set(poolBlock("100", lowest)).Refuses("plan", `leave out 101 of app "web"`)
		l.expectClaimed(map[int]string{100: "web", 101: "web"})
	},
}

// TestBadInput plans many mistakes at once. Each must be reported on its own
// argument, with its cause.
func TestBadInput(t *testing.T) {
	t.Parallel()
	pool := func(address string, arguments ...string) string {
		return block(`resource "portplan_pool" "`+address+`"`, arguments)
	}
	type mistake struct {
		config string
		says   []string
	}
	stages := map[string][]mistake{
		"validate": {
			{pool("a", `name = "a b"`, `ports = "1"`), []string{`name = "a b"`, `"a b" is not a valid name`}},
			{pool("b", `name = "b"`, `ports = "9000-8000"`), []string{`ports = "9000-8000"`, `write "8000-9000"`}},
			{pool("c", `name = "c"`, `ports = "70000"`), []string{"ports run from 1 to 65535"}},
			{pool("d", `name = "d"`, `ports = "1-9"`, `static = "80"`), []string{`static = "80"`, "static names 80, which the pool does not have"}},
			{pool("e", `name = "e"`, `ports = "1-9"`, `roles = { x = "1-5", y = "5-6" }`), []string{`Roles "x" and "y" both have 5`}},
			{pool("f", `name = "f"`, `ports = "1-9"`, `strategy = "lowset"`), []string{`Did you mean "lowest"?`}},
			{appBlock("g", "http = { hostPort = 80 }", sharedPool), []string{`has no key "hostPort". Did you mean "host_port"?`}},
			{appBlock("h", "http = { host_port = 80.5 }", sharedPool), []string{`ports.http.host_port is "80.5"`, `"none" keeps the port private`}},
			{appBlock("url", "http = {}", sharedPool, `checks = { ready = { path = "http://web/healthz" } }`), []string{"is a whole URL"}},
			{appBlock("i", "a = { host_port = 80 }, b = { host_port = 80 }", sharedPool), []string{"Both ports.a (80) and ports.b (80) need port 80/tcp"}},
			{appBlock("j", "http = {}"), []string{"App needs a pool"}},
			{serviceBlock("k", "rtp = { port = 65530, size = 10 }", sharedPool), []string{"would end at 65539"}},
			{serviceBlock("l", "http = {}", `pool = ""`), []string{`"" is not a valid name`}},
		},
		"plan": {
			{poolBlock("100-109", `exclude = "101"`, `roles = { gpu = "102" }`), nil},
			{
				appBlock("m", "a = { host_port = 99 }, b = { host_port = 101 }, c = { host_port = 102 }", ownPool),
				[]string{"99 for ports.a: outside its ports", "101 for ports.b: excluded", `102 for ports.c: in role "gpu"`},
			},
			{appBlock("n", "http = {}", ownPool, `roles = ["gpus"]`), []string{`Role "gpus" is not in pool "nodes"`, `Did you mean "gpu"?`}},
			{appBlock("o", "rtp = { size = 9 }", ownPool), []string{"No room for the block"}},
			{appBlock("p", "", ownPool, "count = 2"), []string{"Name is used twice"}},
			{serviceBlock("q", "http = { port = 100 }", ownPool) + serviceBlock("r", "http = { port = 100 }", ownPool), []string{"in this same plan"}},
			{`data "portplan_services" "s" { pool = "absent" }`, []string{`has no pool "absent"`}},
		},
	}
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		for command, mistakes := range stages {
			var blocks, phrases []string
			for _, m := range mistakes {
				blocks, phrases = append(blocks, m.config), append(phrases, m.says...)
			}
			lab{T: t, cli: cli}.site(blocks...).Refuses(command, phrases...)
		}
	})
}
