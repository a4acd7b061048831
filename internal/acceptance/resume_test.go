package acceptance_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const resume = "PORTPLAN_REPAIR=resume"

// remoteState serves Terraform's http backend, from the state file of a site that runs nothing.
type remoteState struct {
	site
	backend string
	// While doomed is set, a state is not saved, and the attempt is reported on saving.
	doomed atomic.Bool
	saving chan struct{}
}

func (l lab) remoteState() *remoteState {
	remote := &remoteState{site: site{testbed.NewWorkspace(l.T, l.cli), l.T}, saving: make(chan struct{}, 1)}
	server := httptest.NewServer(remote)
	l.Cleanup(server.Close)
	remote.backend = block("terraform", []string{fmt.Sprintf(`backend "http" { address = %q }`, server.URL)})
	return remote
}

func (r *remoteState) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	path := filepath.Join(r.Dir, stateFile)
	if request.Method == http.MethodGet {
		http.ServeFile(w, request, path)
		return
	}
	state, err := io.ReadAll(request.Body)
	if r.doomed.Load() {
		r.saving <- struct{}{}
		<-request.Context().Done()
		return
	}
	if err != nil || os.WriteFile(path, state, 0o600) != nil {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

// killBeforeSaving runs an apply, and kills it as it first tries to save state.
func (r *remoteState) killBeforeSaving(runner site, args ...string) {
	r.t.Helper()
	r.doomed.Store(true)
	defer r.doomed.Store(false)
	runner = runner.with("TF_STATE_PERSIST_INTERVAL=3600") // Or a slow machine would save before the end.
	result := signalRun(r.t, runner.Workspace, r.saving, syscall.SIGKILL, append([]string{"apply", "-auto-approve"}, args...)...)
	r.Expect(result, "Creation complete")
}

// killedRunner leaves a pool and three services in the ledger, and none in state.
// It returns a new runner, whose configuration has one more service.
func killedRunner(l lab) (site, *remoteState) {
	l.Helper()
	remote := l.remoteState()
	// The pool never picks these numbers, so only taking the claims back can give them.
	pool := poolBlock("100-103", `static = "100-102"`)
	team := func(ports string) string {
		return serviceBlock("team", ports, ownPool, "count = 3", `name = "team-${count.index}"`)
	}
	last := serviceBlock("last", "http = {}", ownPool)
	remote.killBeforeSaving(l.site(remote.backend, pool, team("http = { port = 100 + count.index }"), last).named("shop"), "-target=portplan_service.team")
	return l.site(remote.backend, pool, team("http = {}"), last).named("shop"), remote
}

func expectResumed(l lab, runner site, remote *remoteState) {
	l.Helper()
	remote.expect(remote.applied(), numbers{"team[0].http": 100, "team[1].http": 101, "team[2].http": 102, "last.http": 103})
	l.expectOwners("nodes", map[int]string{100: "team-0", 101: "team-1", 102: "team-2", 103: "last"})
	runner.expectQuiet()
}

// failingListener is replaced along with some tokens, and fails if FAIL is set. That stops
// a replacement between its create and its destroy.
func failingListener(tokens string) string {
	return block(`resource "terraform_data" "listener"`, []string{
		"triggers_replace = " + tokens, `provisioner "local-exec" { command = "test -z \"$FAIL\"" }`, createFirst,
	})
}

var killedRunners = scenarios{
	"one more apply takes back what a killed runner left": func(l lab) {
		runner, remote := killedRunner(l)
		runner.Refuses("plan", `in this workspace, "shop". If an apply was interrupted before it saved state, run once more with `+resume)
		runner.named("stranger").with(resume).Refuses("plan", nameIsTaken, `in workspace "shop"`)
		l.readOnly(runner).with(resume).Refuses("plan", "write access was denied")
		runner.lacks(runner.with(resume).Apply(), "Warning")
		expectResumed(l, runner, remote)
	},

	"so does a saved plan, whose apply needs no variable": func(l lab) {
		runner, remote := killedRunner(l)
		planned := runner.with(resume).plan()
		runner.Expect(runner.Must("plan"), "Claims are taken back", "set the variable for this run too")
		runner.Must("apply", "saved")
		remote.expect(remote.applied(), planned)
		expectResumed(l, runner, remote)
	},

	"a replacement that was killed after its create leaves nothing in a pool that it then leaves": func(l lab) {
		remote := l.remoteState()
		api := func(pool string) string {
			return remote.backend + poolBlock("100-109", lowest) + namedPool("other", "other", "100-109") +
				appBlock("api", "http = {}", "pool = portplan_pool."+pool+".name", createFirst)
		}
		listener := failingListener("portplan_app.api.token")
		s := l.site(api("nodes"), listener)
		s.Apply()
		remote.killBeforeSaving(s.with("FAIL=1"), "-replace=portplan_app.api")
		l.expectOwners("nodes", map[int]string{100: "apiapi"})

		s.set(api("other"), listener).Apply()
		l.expectOwners("nodes", map[int]string{})
		l.expectOwners("other", map[int]string{100: "api"})
		s.expectQuiet()
	},

	"replacements that state has missed are taken back before they change pool": func(l lab) {
		// The two have one name.
		apps := func(pool string) string {
			return poolBlock("100-109", lowest) + namedPool("other", "other", "100-109") + namedPool("west", "west", "200") +
				appBlock("web", "http = {}", "pool = portplan_pool."+pool+".name") +
				appBlock("api", "http = {}", "pool = portplan_pool.west.name", `name = "web"`, createFirst)
		}
		s := l.site(apps("nodes"))
		before := s.apply()
		missed := string(s.read(stateFile))
		s.Apply(replacePair...)
		s.Write(stateFile, missed)

		s.set(apps("other")).Refuses("plan", "Error: State has missed a replacement", "keep that name and pool for one run with "+resume)
		s.expect(s.set(apps("nodes")).with(resume).apply(), before)
		s.expect(s.set(apps("other")).apply(), before)
		l.expectOwners("nodes", map[int]string{})
		l.expectOwners("other", map[int]string{100: "web"})
		l.expectOwners("west", map[int]string{200: "web"})
	},

	"resume frees nothing that a failed apply has saved": func(l lab) {
		listener := failingListener("portplan_app.first[*].token")
		s, owners := staticApps(l, 3)
		s.set(staticPool, countedApps("first", "http = {}", 3), listener).Apply()
		s.with("FAIL=1").Refuses("apply -auto-approve -replace=portplan_app.first[0] -replace=portplan_app.first[1] -replace=portplan_app.first[2]", "local-exec")

		// Terraform may then plan each deposed object while its successor waits for the one slot.
		s.with(resume).Apply("-parallelism=1")
		l.expectOwners("nodes", owners)
		s.expectQuiet()
	},
}
