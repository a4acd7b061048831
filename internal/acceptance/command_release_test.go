package acceptance_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// nextSecond waits for a time that is after all changes so far, and not after any to come. The ledger counts in seconds.
func nextSecond() string {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	return next.Format(time.RFC3339)
}

func TestCleaningUpPreviews(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.Terraform)
	l.siteNamed("pr-platform", poolBlock("100-119", lowest, `teams = { previews = { workspaces = ["pr-*"] } }`),
		block(`resource "portplan_pool" "edge"`, []string{`name = "edge"`, `ports = "200-219"`, lowest})).Apply()
	app := func(name string) string { return appBlock(name, "http = {}", sharedPool) }
	service := func(name string) string { return serviceBlock(name, "http = {}", `pool = "edge"`) }
	l.siteNamed("pr-dead", app("dead"), service("dead"),
		block(`resource "portplan_port" "ssh"`, []string{`pool = "edge"`, `name = "dead/ssh"`, "port = 219"})).Apply()
	l.siteNamed("pr-demo", app("demo")).Apply()
	l.siteNamed("main-pr-1", app("main")).Apply()
	busy := l.siteNamed("pr-busy", app("busy"))
	busy.Apply()
	promoted := l.siteNamed("pr-promoted", app("promoted"))
	promoted.Apply()
	promoted.named("live").Must("plan")
	cut := nextSecond()
	busy.set(app("busy"), service("busy")).Apply()

	ann := l.operator()
	ann.runs(0, "workspaces", "WORKSPACE TEAM CLAIMS PORTS POOLS LAST CHANGE main-pr-1 - 1 1 nodes 2",
		"pr-busy previews 2 2 edge,nodes 2", "pr-promoted (also live) previews 1 1 nodes")
	expectWorkspaces := func(want ...string) {
		t.Helper()
		var listed []struct {
			Workspace string
			Pools     []struct{ Pool string }
		}
		ann.reads(&listed, 0, "workspaces")
		var got []string
		for _, w := range listed {
			for _, share := range w.Pools {
				got = append(got, w.Workspace+" in "+share.Pool)
			}
		}
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("workspaces (-want +got):\n%s", diff)
		}
	}
	kept := []string{"main-pr-1 in nodes", "pr-busy in edge", "pr-busy in nodes", "pr-platform in edge", "pr-platform in nodes"}
	others := []string{"pr-demo in nodes", "pr-promoted in nodes"}

	nightly := "release --workspace pr-* --except pr-demo --older-than " + cut
	l.readOnly(ann).runs(0, nightly, `This would free 2 claims with 2 ports in pool "edge"`, "port/dead/ssh 219", "app/dead 100", "add --yes",
		"app/busy 103 pr-busy pr-busy changed at", "pr-demo matches --except", "pr-promoted (also live) live is outside --workspace",
		"pool/nodes - pr-platform a pool is freed only by name")
	for line, phrase := range map[string]string{
		"--workspace pr-deab":                             `Did you mean "pr-dead"?`,
		"--workspace pr-dead --workspace pr-deab":         "Nothing was freed",
		"--workspace pr-* --except pr-demo,pr-busy":       "repeat the flag",
		"--workspace pr-[a-z]*":                           "only * is special",
		"--workspace pr-* --except=":                      "one is empty",
		"--workspace pr-* --older-than=":                  "give an age",
		"--workspace pr-* --older-than 14":                "give an age",
		"--workspace pr-* --older-than 3m":                "minutes or months",
		"--workspace pr-* --older-than 2999-01-01":        "would spare nothing",
		"nodes app/dead --older-than 14d":                 "give that too",
		"app/dead":                                        "after their POOL",
		"edge --workspace pr-demo":                        `has no claim in pool "edge"`,
		"nodes app/main --workspace pr-* --except pr-dea": "none in that workspace",
	} {
		ann.runs(2, "release --yes "+line, phrase)
	}
	if result := ann.Portplan("release", "", "--workspace", "pr-*", "--yes"); result.OK {
		t.Errorf("an empty POOL is taken for all:\n%s", result.Output)
	}
	ann.runs(0, "release --workspace pr-* --older-than 14d --yes", "There is nothing to free")
	ann.runs(0, "release --workspace none-* --except pr-0 --yes", "There is nothing to free", `No workspace matches --except "pr-0"`)
	expectWorkspaces(slices.Concat(kept, others, []string{"pr-dead in edge", "pr-dead in nodes"})...)

	// In one pool too, a change in another counts.
	ann.runs(0, "release nodes --workspace pr-busy --yes --older-than "+cut, "There is nothing to free")
	ann.runs(0, nightly+" --yes", `Freed 2 claims with 2 ports in pool "edge"`, `Freed 1 claim with 1 port in pool "nodes"`, `Spared 4 claims in pool "nodes"`)
	expectWorkspaces(slices.Concat(kept, others)...)
	ann.runs(0, "release --workspace pr-dead --yes", "There is nothing to free")
	ann.runs(0, "release --workspace pr-promoted --workspace live --workspace pr-demo --yes", "Freed 2 claims")
	expectWorkspaces(kept...)
	busy.expectQuiet()
}

// Release 0.2.0 kept no dates.
func TestAgeStartsAtAWorkspacesFirstSighting(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.Terraform)
	released, err := os.ReadFile("testdata/v0.2.0/ledger.db")
	if err != nil {
		t.Fatal(err)
	}
	l.ledger = []string{"PORTPLAN_STORE=" + testbed.TempFile(t, released)}
	l.siteNamed("voice", block(`resource "portplan_pool" "edge"`, []string{`name = "edge"`, `ports = "200-209"`}),
		serviceBlock("sip", "sip = {}", "pool = portplan_pool.edge.name")).Apply()

	// It is old enough in one pool, and may have just changed in the other.
	ann := l.operator()
	ann.runs(0, "release --workspace voice --yes --older-than "+nextSecond(), "There is nothing to free", "voice was not dated in pool nodes")
	ann.runs(0, "release --workspace voice --yes --older-than "+nextSecond(), `Freed 1 claim with 1 port in pool "edge"`, `Freed 1 claim with 1 port in pool "nodes"`)
}

func TestReleaseEndsAClosedPoolsWait(t *testing.T) {
	t.Parallel()
	l := sqliteLab(t, testbed.OpenTofu)
	platform := l.siteNamed("platform", poolBlock("100-109"), appBlock("own", "http = {}", ownPool))
	platform.Apply()
	l.siteNamed("gone", appBlock("gone", "http = {}", sharedPool)).Apply()
	shop := l.siteNamed("shop", appBlock("web", "http = {}", sharedPool))
	shop.Apply()
	platform.Apply()

	// In a new ledger, only the pool's state tells of the workspace that is gone.
	ann := l.operator().with("PORTPLAN_STORE=rebuilt.db")
	ann.Write("platform.json", platform.PullState())
	ann.Write("shop.json", shop.PullState())
	ann.runs(0, "rebuild platform.json shop.json", `waits for the state of "gone"`)
	ann.runs(0, "workspaces", "is CLOSED")
	ann.runs(0, "release --workspace * --older-than 0s --yes", "There is nothing to free", "shop has no sure age while pool nodes is closed")
	ann.runs(0, "release --workspace gone --workspace shop", `would stop waiting for the state of "gone"`, "the rebuild has found it in a state")
	ann.runs(2, "reopen nodes", `"gone"`)
	ann.runs(0, "release --workspace gone --yes", `has stopped waiting for the state of "gone"`)
	ann.runs(0, "reopen nodes", "is open, with 2 claimed ports")
}
