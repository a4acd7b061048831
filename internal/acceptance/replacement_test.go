package acceptance_test

import (
	"fmt"
	"time"
)

// pairPool never picks 80 or 81, so only inheritance can give them to a replacement.
var pairPool = poolBlock("80-81,100-109", `static = "80-81"`, lowest)

var replacePair = []string{"-replace=portplan_app.web", "-replace=portplan_app.api"}

// pair returns two apps that pin nothing, with a suffix on their names. Terraform
// replaces web by destroying first, and api by creating first.
func pair(suffix, argument string) string {
	return appBlock("web", "http = {}", sharedPool, `name = "web`+suffix+`"`, argument) +
		appBlock("api", "http = {}", sharedPool, `name = "api`+suffix+`"`, argument, createFirst)
}

// pinnedPair applies pairPool, and the pair with 80 and 81. It leaves their pins dropped.
func pinnedPair(l lab) (site, numbers) {
	l.Helper()
	s := l.site(pairPool, appBlock("web", "http = { host_port = 80 }", ownPool), appBlock("api", "http = { host_port = 81 }", ownPool, createFirst)).named("shop")
	before := s.apply()
	s.set(pairPool, pair("", "")).Apply()
	return s, before
}

const wouldLosePorts = "Replacement would lose its ports"

// failing is a resource whose creation fails.
const failing = `resource "terraform_data" "failing" {
	provisioner "local-exec" { command = "exit 1" }
}`

var openPlans = scenarios{
	"a saved replacement outlives other plans, a drift check and 29 days": func(l lab) {
		s, before := pinnedPair(l)
		s.set(pairPool, pair("-2", "")).save(replacePair...)

		s.set(pairPool).Must("plan")
		s.set(pairPool, pair("-3", "")).Must(append([]string{"plan"}, replacePair...)...)
		s.set(pairPool, pair("", "")).expectQuiet()
		l.readOnly(s).expectQuiet()
		l.agePlans(29 * 24 * time.Hour)

		s.lacks(s.Must("apply", "saved"), "Warning")
		s.expect(s.applied(), before)
		l.expectOwners("nodes", map[int]string{80: "web-2", 81: "api-2"})
	},

	"a saved replacement that has expired asks for another plan, which works": func(l lab) {
		s, before := pinnedPair(l)
		s.save(replacePair...)
		l.agePlans(31 * 24 * time.Hour)
		s.Refuses("apply saved", "If you are applying an earlier plan, plan again")
		s.expect(s.apply(), before)
		l.expectOwners("nodes", map[int]string{80: "web", 81: "api"})
	},

	"two open pull requests and another workspace's pin leave a saved plan alone": func(l lab) {
		pool := poolBlock("100-109", lowest)
		s := l.site(pool, appBlock("web", "http = {}", ownPool))
		s.Apply()
		s.Expect(s.set(pool, appBlock("web", "http = {}, admin = {}", ownPool)).save(), `"admin" = 101`)
		s.set(pool, appBlock("web", "http = {}, admin = { size = 2 }, aaa = {}", ownPool)).Must("plan", "-out=second")
		s.set(pool, appBlock("web", "http = {}, admin = { host_port = 109 }", ownPool)).Must("plan")
		l.site(appBlock("api", "http = { host_port = 101 }", sharedPool)).Must("plan")

		s.lacks(s.Must("apply", "saved"), "Warning")
		s.expect(s.applied(), numbers{"web.http": 100, "web.admin": 101})
	},
}

var brokenReplacements = scenarios{
	"a renaming replacement that fails halfway is reverted": func(l lab) {
		s, before := pinnedPair(l)
		s.set(pairPool, failing, pair("-2", "depends_on = [terraform_data.failing]"))
		s.Run(append([]string{"apply", "-auto-approve"}, replacePair...)...)
		s.expect(s.applied(), numbers{"api.http": 81})
		s.expect(s.set(pairPool, pair("", "")).apply(), before)
		l.expectOwners("nodes", map[int]string{80: "web", 81: "api"})
	},

	"a tainted resource that is renamed is planned as a new one, unless it is untainted": func(l lab) {
		s, before := pinnedPair(l)
		s.Must("taint", "portplan_app.web")
		s.expect(s.set(pairPool, pair("-2", "")).plan(), numbers{"web.http": 100, "api.http": 81})
		s.set(pairPool, appBlock("web", "http = { host_port = 80 }", sharedPool, `name = "web-2"`)).Refuses("plan", "run terraform untaint first")
		s.Must("untaint", "portplan_app.web")
		s.expect(s.set(pairPool, pair("-2", "")).deliver(), before)
	},
}

var changedAddresses = scenarios{
	"one changed address needs no moved":   func(l lab) { changeAddresses(l, 1) },
	"nine changed addresses need no moved": func(l lab) { changeAddresses(l, 9) },

	// Ten creations can take all of Terraform's slots, while they wait for the old resources.
	"thirty changed addresses keep their ports, or ask for moved": func(l lab) {
		s, owners := staticApps(l, 30)
		s.set(staticPool, countedApps("second", "http = {}", 30))
		if result := s.Run("apply", "-auto-approve"); !result.OK {
			s.Expect(result, "Planning failed", nameIsTaken, "add a moved block")
		}
		l.expectOwners("nodes", owners)

		s.set(staticPool, countedApps("third", "http = {}", 30),
			movedBlock("portplan_app.first", "portplan_app.second"), movedBlock("portplan_app.second", "portplan_app.third"))
		s.Expect(s.Apply(), "0 added", "0 destroyed")
		l.expectOwners("nodes", owners)
	},

	"a changed address whose creation is never reached keeps its port for the next apply": func(l lab) {
		s, owners := staticApps(l, 1)
		second := func(argument string) string {
			return appBlock("second", "http = {}", ownPool, `name = "web-0"`, argument)
		}
		s.set(staticPool, failing, second("depends_on = [terraform_data.failing]")).Refuses("apply -auto-approve", "local-exec")
		s.expect(s.applied(), numbers{})
		s.set(staticPool, second("")).Apply()
		l.expectOwners("nodes", owners)
	},

	"a changed address whose old one is slow to go loses no port": func(l lab) {
		pool := poolBlock("80,100", `static = "80"`)
		s := l.site(pool, appBlock("old", "http = { host_port = 80 }", ownPool, `name = "web"`), `
			resource "terraform_data" "listener" {
			  input = portplan_app.old.host_ports
			  provisioner "local-exec" {
			    when    = destroy
			    command = "sleep 3"
			  }
			}`)
		s.Apply()
		l.readOnly(s).set(pool, appBlock("web", "http = {}", ownPool)).save()
		s.Run("apply", "saved") // The new one may give up waiting, and ask for another plan.
		s.expect(s.apply(), numbers{"web.http": 80})
	},
}

func movedBlock(from, to string) string {
	return block("moved", []string{"from = " + from, "to = " + to})
}

var staticPool = poolBlock("100-199", `static = "100-149"`)

func countedApps(address, ports string, count int) string {
	return appBlock(address, ports, ownPool, fmt.Sprint("count = ", count), `name = "web-${count.index}"`)
}

// staticApps applies apps at the address "first", with ports that staticPool never picks.
func staticApps(l lab, count int) (s site, owners map[int]string) {
	l.Helper()
	owners = map[int]string{}
	for n := range count {
		owners[100+n] = fmt.Sprint("web-", n)
	}
	s = l.site(staticPool, countedApps("first", "http = { host_port = 100 + count.index }", count))
	s.Apply()
	return s, owners
}

// changeAddresses gives apps new addresses: under a plan that may write, and then under one that may not.
func changeAddresses(l lab, count int) {
	s, owners := staticApps(l, count)
	s.set(staticPool, countedApps("second", "http = {}", count)).deliver()
	l.expectOwners("nodes", owners)

	l.readOnly(s).set(staticPool, countedApps("third", "http = {}", count)).save()
	s.Must("apply", "saved")
	l.expectOwners("nodes", owners)
}

var tables = scenarios{
	"a table keeps its ports through -replace and taint": func(l lab) {
		table := func(address, names string) string {
			return block(`resource "portplan_table" "`+address+`"`, []string{`ports = "100-109"`, lowest, "names = " + names})
		}
		// Each has the same arguments in the end, and numbers that a fresh table would not give.
		s := l.site(table("one", `["a", "b", "z"]`), table("two", `["a", "z"]`))
		s.Apply()
		s.set(table("one", `["z"]`), table("two", `["z"]`))
		s.expect(s.deliver("-replace=portplan_table.one"), numbers{"one.z": 102, "two.z": 101})
		s.Refuses("plan -replace=portplan_table.one -replace=portplan_table.two", "one at a time")

		s.Must("taint", "portplan_table.two")
		s.set(table("one", `["z"]`), table("two", `["z"]`), table("new", `["z"]`))
		s.Refuses("plan", "one at a time")
		s.deliver("-target=portplan_table.one", "-target=portplan_table.two")
		s.expect(s.deliver(), numbers{"one.z": 102, "two.z": 101, "new.z": 100})
	},
}
