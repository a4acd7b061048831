package ledger_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func ofWorkspaces(patterns ...string) ledger.Selection { return ledger.Selection{Workspaces: patterns} }

func (ws *workspace) named(name string) *workspace {
	ws.name = name
	return ws
}

func TestWorkspaceNames(t *testing.T) {
	const otherName = "Claim was last applied under another workspace name"
	rules{
		"a run under another name warns once, and its claims outlive the old name": func(w *world) {
			a := w.workspace("old").deliver(app("api", "http"), web).named("new")
			for _, f := range []flags{{}, {noRefresh: true}, refreshOnly} {
				w.goBack(func() {
					w.expect("warnings", a.plan(f).summaries(), []string{otherName})
					before := w.backup()
					a.plan(f).warns(`last applied from workspace "old", and this is "new"`)
					w.expect("the store", w.backup(), before)
					choice, _ := w.operator().Release(w.context(), poolName, ofWorkspaces("old"))
					w.expect("freed and spared", []int{len(choice.Freed), len(choice.Shared)}, "[0 2]")
				})
			}
		},
		"so does any other plan that has the token": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("old").deliver(web).named("new")
			for _, ws := range []*workspace{a.copy().set(), a.copy().taint("web"), a.copy().set(web.in("other"))} {
				w.goBack(func() { ws.plan(flags{noRefresh: true}).warns(otherName) })
			}
		},
		"a plan of a copy does not expose the claims to its own name's release": func(w *world) {
			a := w.workspace("prod").deliver(web)
			a.copy().named("preview").plan().ok()
			w.release(ofWorkspaces("preview"))
			w.expectClaims("web:100")
			a.plan().quiet()
			w.release(ofWorkspaces("pr*"))
			w.expectClaims()
		},
		"nor to a resume under that name": func(w *world) {
			w.workspace("prod").deliver(web).named("staging").plan().ok()
			w.workspace("staging", web).plan(resume).fails("Name is taken", `in workspace "prod"`)
			w.workspace("staging").importAs(web).plan().warns("taken over from another workspace")
		},
		"a name that changes in every run fills no ledger": func(w *world) {
			a := w.workspace("a").deliver(web)
			for n := range 12 {
				a.named(fmt.Sprint("build-", n)).plan().ok()
			}
			w.expect("names", len(w.snapshot(poolName).Allocations[0].Claim.AlsoIn), 8)
		},
		"an applied change leaves one name": func(w *world) {
			w.workspace("old").deliver(app("api", "http"), web).named("new").deliver(app("api", "http"), web.label("changed"))
			w.release(ofWorkspaces("new"))
			w.expectClaims("api:100")
		},
		"so does a rename, and nothing else changes": func(w *world) {
			a := w.workspace("old").deliver(web).named("new")
			was := w.snapshot(poolName).Allocations[0]
			a.plan().ok()
			a.plan(flags{repair: ledger.Rename, readOnly: true}).fails("Cannot write to the ledger")
			a.plan(flags{repair: ledger.Rename}).quiet()
			events := len(w.history())
			a.plan(flags{repair: ledger.Rename}).quiet()
			a.plan().quiet()
			is := w.snapshot(poolName).Allocations[0]
			w.expect("the claim", []any{is.Claim.Workspaces(), is.Claim.Revision, is.Since}, []any{[]string{"new"}, was.Claim.Revision, was.Since})
			last := w.history()[len(w.history())-1]
			w.expect("history", []any{len(w.history()), last.Action, last.FormerWorkspace}, []any{events, "reassigned", "old"})
		},
		"a rename needs no earlier plan, and drops the name of a copy": func(w *world) {
			a := w.workspace("old").deliver(web).named("new")
			for range 2 {
				w.wait(week)
				a.plan(flags{repair: ledger.Rename}).quiet()
				s := w.snapshot(poolName)
				w.expect("its names, and whether it is active", []any{s.Allocations[0].Claim.Workspaces(), time.Since(s.LastChanges["new"]) < day}, "[[new] true]")
				a.copy().named("copy").plan().ok()
			}
		},
		"a claim of an unknown workspace gains no name, and fits no pattern": func(w *world) {
			a := w.workspace("").deliver(web).named("a")
			before := w.backup()
			a.plan().quiet()
			w.release(ofWorkspaces("*"))
			w.expect("the store", w.backup(), before)
			w.workspace("b").importAs(web).plan().quiet()
		},
		"a rebuild keeps the name that a restore has lost": func(w *world) {
			a := w.workspace("old").deliver(web).named("new")
			w.goBack(func() { a.plan().apply().ok() })
			w.rebuild(a, w.platform)
			w.reopen(false).quiet()
			w.release(ofWorkspaces("old"))
			w.expectClaims("web:100")
		},
	}.run(t)
}

func TestRelease(t *testing.T) {
	rules{
		"it frees what it selects": func(w *world) {
			a := w.workspace("a").deliver(app("api", "http"), web)
			w.workspace("b").deliver(app("db", "sql"), app("mail", "smtp"))
			w.release(ledger.Selection{})
			w.release(ofWorkspaces("platform"))
			w.release(ledger.Selection{Workspaces: []string{"*"}, Except: []string{"a", "b*"}})
			w.tryRelease(ledger.Selection{Workspaces: []string{"a"}, Owners: []ledger.Owner{app("db").Owner}}).fails("Claim not found")
			w.expect("claims", len(w.snapshot(poolName).Claims), 5)
			w.release(ofWorkspaces("a"))
			w.release(byName(app("db")))
			w.expectClaims("mail:103")
			w.workspace("c", app("new", "http")).plan().shows("new:104")
			a.plan().shows("api:100", "web:101").warns("Claim was released", `"operator"`)
		},
		"age is that of the workspace's last change, in any pool": func(w *world) {
			w.workspace("idle").deliver(app("a", "x"))
			changing := w.workspace("changing").deliver(app("b", "x"), app("c", "x"))
			destroying := w.workspace("destroying").deliver(app("d", "x"), app("e", "x"))
			w.workspace("elsewhere").deliver(app("f", "x"))
			leaving := w.workspace("leaving").deliver(app("h", "x=108"), app("i", "x=109"))
			renamed := w.workspace("old").deliver(app("g", "x"))
			w.wait(2 * week)
			changing.deliver(app("b", "x"), app("c", "x").label("changed"))
			destroying.deliver(app("d", "x"))
			leaving.deliver(app("h", "x=108"), app("i", "x=109").in(""))
			renamed.named("new").plan().ok()
			w.release(ledger.Selection{Workspaces: []string{"none"}, Before: w.now()})
			w.expect("claims", len(w.snapshot(poolName).Claims), 8)
			w.release(ledger.Selection{Workspaces: []string{"*"}, Before: w.now().Add(-week), LastChanges: map[string]time.Time{"elsewhere": w.now()}})
			w.expectClaims("b:101", "c:102", "d:103", "f:105", "g:106", "h:108")
		},
		"an unknown age counts from the first sighting": func(w *world) {
			w.workspace("a").deliver(web)
			w.edit(journal.Changes{"workspace/a": nil})
			w.wait(week)
			releaseOld := func() { w.release(ledger.Selection{Workspaces: []string{"a"}, Before: w.now().Add(-day)}) }
			releaseOld()
			w.expectClaims("web:100")
			w.wait(2 * day)
			releaseOld()
			w.expectClaims()
		},
		"a workspace is forgotten a month after its last claim": func(w *world) {
			w.workspace("gone").deliver(app("api", "http")).deliver()
			w.workspace("old").deliver(web).named("new").plan().ok()
			w.edit(journal.Changes{"workspace/platform": nil})
			w.wait(20 * day)
			w.workspace("lately").deliver(app("api", "http")).deliver()
			w.wait(10 * day)
			w.workspace("b").deliver(app("db", "sql"))
			w.expect("workspaces", slices.Sorted(maps.Keys(w.snapshot(poolName).LastChanges)), "[b lately new old platform]")
		},
	}.run(t)
}
