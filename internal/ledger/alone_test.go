package ledger_test

import (
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

func TestPlansWithUnknowns(t *testing.T) {
	rules{
		"with no store, owned and pinned numbers are known": func(w *world) {
			prior := w.workspace("a").deliver(web).state["web"]
			planned, problems := ledger.PlanWithoutStore(app("web", "http", "new", "pin=105").proposal(prior, prior.Private))
			w.outcome(problems).quiet()
			w.expect("ports", planned.Numbers(), "100,105")
			planned, _ = ledger.PlanWithoutStore(web.in("other").proposal(prior, prior.Private))
			w.expect("ports in another pool", planned.Numbers(), "")
		},
		"with no store, a replacement is refused": func(w *world) {
			prior := staticWeb(w).state["web"]
			first, _ := ledger.PlanWithoutStore(web.proposal(prior, prior.Private))
			_, problems := ledger.PlanWithoutStore(web.proposal(nil, first.Private))
			w.outcome(problems).fails("Replacement would lose its ports")
		},
		"with no store, a range may have gaps that it will inherit": func(w *world) {
			gapped := app("web", "a=100", "c=102")
			gapped.Contiguous = true
			_, problems := ledger.PlanWithoutStore(gapped.proposal(nil, nil))
			w.outcome(problems).quiet()
			_, problems = ledger.Validate(gapped.proposal(nil, nil).Request)
			w.outcome(problems).quiet()
			_, problems = ledger.PlanWithoutStore(gapped.in("").proposal(nil, nil))
			w.outcome(problems).fails("not contiguous")
		},
		"an unknown definition hides new numbers": func(w *world) {
			run := w.platform.run(flags{})
			unknown := pool(poolName, "").proposal(w.platform.state["_nodes"], nil)
			unknown.Definition = maybe.UnknownIf(true, unknown.Definition.Value)
			_, problems := run.Plan(w.context(), unknown)
			w.outcome(problems).quiet()
			planned, problems := run.Plan(w.context(), app("web", "http", "pin=5").proposal(nil, nil))
			w.outcome(problems).quiet()
			w.expect("ports", planned.Numbers(), "5")
		},
	}.run(t)
}
