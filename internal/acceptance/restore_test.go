package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// listeners is what a load balancer's workspace reads.
const listeners = `
	data "portplan_services" "all" { pool = "nodes" }
	resource "terraform_data" "listener" {
	  for_each = data.portplan_services.all.services
	}`

// company is three workspaces of one pool. Only shop's service has been lost.
type company struct {
	lab
	// newcomer wants a port and the list of services, and has no state to tell it anything.
	platform, shop, newcomer site
}

// newCompany applies the pool, and none of the rest.
func newCompany(l lab) company {
	l.Helper()
	c := company{
		lab:      l,
		platform: l.site(poolBlock("100-109", lowest)).named("platform"),
		shop:     l.site(serviceBlock("web", "http = {}", sharedPool)).named("shop"),
		newcomer: l.site(serviceBlock("api", "http = {}", sharedPool), listeners).named("newcomer"),
	}
	c.platform.Apply()
	return c
}

// expectNewcomerRefused checks that it gets neither a number nor a list.
func (c company) expectNewcomerRefused(phrases ...string) {
	c.Helper()
	c.newcomer.Refuses("plan", append(phrases, "Error: Pool is closed", "with portplan_service.api", "with data.portplan_services.all")...)
}

// rebuildInPlace follows the advice, after which the newcomer gets the next number.
func (c company) rebuildInPlace() {
	c.Helper()
	c.shop.with(rebuild).Must("plan", "-refresh-only")
	c.platform.with(rebuild).Must("plan", "-refresh-only")
	c.platform.with(done).Must("plan", "-refresh-only")
	c.newcomer.Expect(c.newcomer.Apply(), `terraform_data.listener["web"]`)
	c.expectOwners("nodes", map[int]string{100: "web", 101: "api"})
}

var restores = scenarios{
	"a restored ledger closes to every workspace, and is rebuilt in place": func(l lab) {
		c := newCompany(l)
		backup := l.store.BackUp(l, l.ledger)
		c.shop.Apply()
		backup.Restore(l)

		if l.store.NoticesRestore {
			c.expectNewcomerRefused(map[string]string{"postgres": "dump and restore", "consul": "consul kv import"}[l.store.Name])
		} else {
			c.shop.Expect(l.readOnly(c.shop).ExpectNoChanges(), behind, "STILL OPEN", "with write access")
			c.shop.Expect(c.shop.ExpectNoChanges(), behind, "now closed to every workspace")
			c.expectNewcomerRefused(`closed by "shop"`, `because state has service "web", and the ledger has no record of it`)
		}
		c.rebuildInPlace()
	},

	"a ledger that goes back in the middle of an apply stops it": func(l lab) {
		s := l.platform("100-109", lowest).named("shop")
		backup := l.store.BackUp(l, l.ledger)
		s.set(poolBlock("100-109", lowest), appBlock("web", "http = {}", ownPool), pause("portplan_app.web"),
			appBlock("api", "http = {}", ownPool, "depends_on = [terraform_data.pause]"))
		result := s.applyAround(func() { backup.Restore(l) })
		s.Expect(result, "Error: Pool is closed", "with portplan_app.api")
		s.expect(s.applied(), numbers{"web.http": 100})
		l.expectClosedBy("shop")
	},
}

// pause is a resource that, once another is applied, waits for applyAround.
func pause(after string) string {
	return fmt.Sprintf(`resource "terraform_data" "pause" {
		depends_on = [%s]
		provisioner "local-exec" { command = "cat pause" }
	}`, after)
}

// applyAround applies a configuration, and does something while it is at its pause.
func (s site) applyAround(meanwhile func()) testbed.Result {
	s.t.Helper()
	pipe := filepath.Join(s.Dir, "pause")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		s.t.Fatal(err)
	}
	// Opening a pipe waits for its reader, and closing it lets the reader go on.
	paused, ended := make(chan *os.File, 1), make(chan testbed.Result, 1)
	go func() {
		writer, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
		paused <- writer
	}()
	go func() { ended <- s.Run("apply", "-auto-approve") }()
	select {
	case result := <-ended:
		s.t.Fatalf("the apply never paused:\n%s", result.Output)
	case writer := <-paused:
		defer writer.Close() // In case meanwhile ends the test.
		meanwhile()
		writer.Close()
	}
	return <-ended
}
