package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

const lineageKey = "lineage"

// lineage names the claim that a resource has. Terraform plans a replacement
// twice, the second time with no prior state, and only private state passes
// from the first call to the second.
type lineage struct {
	Pool  string `json:"pool"`
	Token string `json:"token"`
}

// ModifyPlan fills in every computed attribute, new ports included. Terraform
// calls it again at apply, in a new process, and requires the same answer.
func (r *claimResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, prior := req.Plan.Raw, req.State.Raw
	if plan.IsNull() {
		if state := r.state(prior); state.Pool != "" && r.run != nil {
			report(&resp.Diagnostics, r.run.PlanDelete(ctx, state))
		}
		return
	}

	var from lineage
	var problems problem.List
	switch was := r.header(prior); {
	case prior.IsNull():
		text, diagnostics := req.Private.GetKey(ctx, lineageKey)
		resp.Diagnostics.Append(diagnostics...)
		_ = json.Unmarshal(text, &from) // A new resource has none.
		resp.Plan.Raw, _, problems = r.plan(ctx, plan, prior, from)
		report(&resp.Diagnostics, problems)
		return
	case was.Pool != r.header(plan).Pool:
		resp.RequiresReplace.Append(path.Root(r.poolArgument()))
		from = lineage{Pool: was.Pool.Value, Token: was.Token.Value}
	default:
		from.Pool = was.Pool.Value
		resp.Plan.Raw, from.Token, problems = r.plan(ctx, plan, prior, lineage{})
		report(&resp.Diagnostics, problems)
	}
	text, _ := json.Marshal(from) // Two strings always encode.
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, lineageKey, text)...)
}

// plan returns the planned state, and the token of the claim that it continues.
func (r *claimResource) plan(ctx context.Context, plan, prior tftypes.Value, replaces lineage) (tftypes.Value, string, problem.List) {
	subject, problems := r.parse(plan)
	if problems.Failed() {
		return plan, "", problems
	}
	planned, more := r.allocate(ctx, plan, prior, subject, replaces)
	if problems.Add(more); problems.Failed() {
		return plan, "", problems
	}
	outputs, more := subject.outputs(planned.Result)
	problems.Add(more)

	was := r.header(prior).receipt
	if r.header(plan).poolless() {
		return tfvalue.With(plan, outputs, receipt{}), "", problems
	}
	plan = tfvalue.With(plan, outputs, was)
	if was.Token.Value == "" || !tfvalue.Same(plan, prior) {
		// The revision is left unknown because an update of unknown values may turn out to change nothing.
		plan = tfvalue.With(plan, receipt{maybe.Unless(was.Token.Value == "", was.Token.Value), maybe.Unknown[int]()})
		problems.Add(planned.IfChanged)
	}
	return plan, planned.Token, problems
}

// allocate asks the ledger if there is one to ask. Otherwise only fixed and
// owned numbers are known.
func (r *claimResource) allocate(ctx context.Context, plan, prior tftypes.Value, subject subject, replaces lineage) (ledger.Planned, problem.List) {
	var state *ledger.State
	if !prior.IsNull() {
		state = new(r.state(prior))
	}
	proposal, h := r.proposal(plan, subject, state), r.header(plan)
	proposal.Replaces = replaces.Token

	var problems problem.List
	switch {
	case r.run == nil, h.poolless():
	case !h.Pool.Unknown:
		if replaces.Pool != proposal.Pool {
			proposal.Replaces = ""
		}
		return r.run.Plan(ctx, proposal)
	case replaces.Token != "":
		// The pool may turn out to be the same one, so the claim must be marked.
		proposal.Pool, proposal.Request, proposal.Definition = replaces.Pool, allocator.Request{}, maybe.Unknown[*allocator.Definition]()
		_, problems = r.run.Plan(ctx, proposal)
		fallthrough
	default:
		problems.Add(r.run.PlanInUnknownPool())
	}
	if state != nil {
		subject.request.Owned = r.describe(prior).Holding
	}
	// A pool that cannot be asked may have spare numbers that close a range.
	subject.request.Partial = subject.request.Partial || state == nil && subject.request.Contiguous && !h.poolless()
	result, more := allocator.Allocate(nil, subject.request, allocator.Neighbours{})
	return ledger.Planned{Result: result}, append(problems, more...)
}

func (r *claimResource) proposal(plan tftypes.Value, subject subject, prior *ledger.State) ledger.Proposal {
	h := r.header(plan)
	return ledger.Proposal{
		Pool:        h.Pool.Value,
		Kind:        r.kind,
		Name:        h.Name,
		Prior:       prior,
		Request:     subject.request,
		Definition:  subject.definition,
		Fingerprint: func() ledger.Fingerprint { return r.fingerprint(plan) },
	}
}
