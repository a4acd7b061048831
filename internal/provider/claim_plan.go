package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// Plan fills in every computed attribute, new ports included. Terraform calls
// it again at apply, in a new process, and requires the same answer.
func (r *claimResource) Plan(ctx context.Context, config tftypes.Value, prior direct.Object) (direct.Plan, problem.List) {
	if config.IsNull() {
		private, problems := r.planDelete(ctx, prior)
		r.warnOfDependents(ctx, &problems, prior.Value, config)
		return direct.Plan{State: config, Private: private}, problems
	}
	parsed, problems := r.parse(config)
	if problems.Failed() {
		return direct.Plan{}, problems
	}
	planned, more := r.plan(ctx, r.proposal(config, prior, parsed))
	problems.Add(more)
	if problems.Failed() {
		return direct.Plan{}, problems
	}
	outputs, more := parsed.outputs(planned.Result)
	problems.Add(more)

	was, will := r.header(prior.Value), r.header(config)
	plan := tfvalue.With(config, outputs, was.claimLink)
	takesClaim := was.Token.Value == "" && !will.poolless()
	if !takesClaim && tfvalue.Same(plan, prior.Value) {
		return direct.Plan{State: prior.Value, Private: planned.Private}, problems
	}
	problems.Add(planned.IfChanged)
	r.warnOfDependents(ctx, &problems, prior.Value, plan)
	return direct.Plan{State: tfvalue.With(plan, plannedLink(was, will, planned)), Private: planned.Private}, problems
}

func (r *claimResource) planDelete(ctx context.Context, prior direct.Object) ([]byte, problem.List) {
	if r.header(prior.Value).poolless() || r.run == nil {
		return prior.Private, nil
	}
	return r.run.PlanDelete(ctx, *r.state(prior))
}

// plannedLink returns the token and the revision of a resource that changes.
func plannedLink(was, will header, planned ledger.Planned) claimLink {
	switch {
	case will.poolless():
		return poollessLink
	case planned.Revision != 0:
		// Terraform holds the apply to these. That is what proves whose claim a new resource gets.
		return claimLink{Token: maybe.UnknownIf(planned.Token == "", planned.Token), Revision: maybe.Known(planned.Revision)}
	}
	// The revision is unknown because an update of unknown values may turn out to change nothing.
	return claimLink{
		Token:    maybe.UnknownIf(was.Token.Value == "" || will.Pool.Unknown, was.Token.Value),
		Revision: maybe.Unknown[int](),
	}
}

// poollessLink has the revision that a new resource plans while its pool is unknown, and may turn out null.
var poollessLink = claimLink{Revision: maybe.Known(1)}

// plan asks the ledger, if the store is known.
func (c *connection) plan(ctx context.Context, proposal ledger.Proposal) (ledger.Planned, problem.List) {
	if c.run == nil {
		return ledger.PlanWithoutStore(proposal)
	}
	planned, problems := c.run.Plan(ctx, proposal)
	if proposal.Prior == nil && !maybe.Is(proposal.Pool, "") && !problems.Failed() {
		c.warnOfDisposableLedger(&problems)
	}
	return planned, problems
}
