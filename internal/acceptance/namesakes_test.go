package acceptance_test

const (
	nameIsTaken  = "Name is taken"
	inconsistent = "inconsistent final plan"
)

// vetoed runs a command that Terraform has to stop, because its apply plans something other than its plan did.
func (s site) vetoed(args ...string) {
	s.t.Helper()
	if result := s.Run(args...); result.OK || !result.Says(inconsistent) {
		s.t.Fatalf("%v should end in an %s:\n%s", args, inconsistent, result.Output)
	}
}

// namesakes has separate states with one workspace name, as one folder with several backends has.
var namesakes = scenarios{
	"a saved creation gets nothing from another state's abandoned replacement": func(l lab) {
		l.platform("100-109", lowest)
		a, b := l.site(pair("", "")).named("shop"), l.site(pair("", "")).named("shop")
		planned := b.plan()
		a.expect(a.apply(), planned)
		a.save(replacePair...)

		b.vetoed("apply", "saved")
		b.expect(b.applied(), numbers{})
		a.expectQuiet()
		l.expectOwners("nodes", map[int]string{planned["web.http"]: "web", planned["api.http"]: "api"})
	},

	"a saved replacement gets nothing from another state that has imported the claim": func(l lab) {
		l.platform("100-109", lowest)
		a := l.site(pair("", "")).named("shop")
		before := a.apply()
		a.save(replacePair...)
		b := l.site(pair("", ""), importBlock("portplan_app.web", "nodes/web"), importBlock("portplan_app.api", "nodes/api")).named("shop")
		b.Apply()
		b.save(replacePair...)

		a.vetoed("apply", "saved")
		a.Refuses("apply -auto-approve", nameIsTaken)
		b.lacks(b.Must("apply", "saved"), "Warning")
		b.expect(b.applied(), before)
		b.expectQuiet()
		l.expectOwners("nodes", map[int]string{before["web.http"]: "web", before["api.http"]: "api"})
	},

	"nor do both get the claim if that import is not applied yet": func(l lab) {
		a, before := pinnedPair(l)
		a.save(replacePair...)
		b := l.site(pair("", "")).named("shop")
		b.Must("import", "portplan_app.web", "nodes/web")
		b.Must("import", "portplan_app.api", "nodes/api")
		b.save(replacePair...)

		a.Must("apply", "saved")
		a.expect(a.applied(), before)
		b.Refuses("apply saved", nameIsTaken, "with portplan_app.web", "with portplan_app.api")
		a.expectQuiet()
		l.expectOwners("nodes", map[int]string{80: "web", 81: "api"})
	},

	"look-alikes between a replacement's plan and its apply fail, and it does not": func(l lab) {
		s, before := pinnedPair(l)
		s.save(replacePair...)
		l.site(pair("", "")).Refuses("apply -auto-approve", `already has app "web"`, `already has app "api"`, `in workspace "shop"`)

		twin := l.site(pair("", "")).named("shop")
		twin.vetoed("apply", "-auto-approve")
		twin.expect(twin.applied(), numbers{})

		// A test has the same folder, workspace name and arguments, and an empty state.
		s.set(pair("", "")).Write("main.tftest.hcl", `run "apply" {}`)
		s.vetoed("test")

		s.lacks(s.Must("apply", "saved"), "Warning")
		s.expect(s.applied(), before)
		l.expectOwners("nodes", map[int]string{80: "web", 81: "api"})
	},
}
