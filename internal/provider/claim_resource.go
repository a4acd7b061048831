package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

var (
	_ resource.ResourceWithConfigure      = (*claimResource)(nil)
	_ resource.ResourceWithValidateConfig = (*claimResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*claimResource)(nil)
	_ resource.ResourceWithImportState    = (*claimResource)(nil)
	_ resource.ResourceWithIdentity       = (*claimResource)(nil)
	_ list.ListResourceWithConfigure      = (*claimResource)(nil)
)

// claimResource is a pool, an app or a service: a resource that the ledger records.
type claimResource struct {
	*claimKind
	resourceConnection
}

func (r *claimResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName()
	resp.ResourceBehavior.MutableIdentity = r.kind != ledger.Pool // A rename is an update.
}

func (r *claimResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

// ValidateConfig finds the mistakes that need neither state nor a ledger. It
// leaves warnings to the plan, which would repeat them.
func (r *claimResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	subject, problems := r.parse(req.Config.Raw)
	if report(&resp.Diagnostics, problems.Errors()) {
		return
	}
	subject.request.Partial = true // State may hold spare numbers that close a range.
	result, problems := allocator.Allocate(nil, subject.request, allocator.Neighbours{})
	if !report(&resp.Diagnostics, problems) {
		_, problems = subject.outputs(result)
		report(&resp.Diagnostics, problems.Errors())
	}
}

func (r *claimResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var reading ledger.Reading
	var problems problem.List
	state := r.state(req.State.Raw)
	if state.Pool != "" && r.run != nil {
		reading, problems = r.run.Read(ctx, state)
	}
	if reading.Later != nil {
		resp.State.Raw = r.object(&problems, reading.Later, state.Token)
	}
	if report(&resp.Diagnostics, problems) {
		return
	}
	r.identify(resp.Identity, resp.State.Raw)
	if reading.Gone {
		resp.State.RemoveResource(ctx)
	}
}

func (r *claimResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if state, ok := r.apply(ctx, &resp.Diagnostics, req.Plan.Raw, nil); ok {
		resp.State.Raw = state
		r.identify(resp.Identity, state)
	}
}

func (r *claimResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if state, ok := r.apply(ctx, &resp.Diagnostics, req.Plan.Raw, new(r.state(req.State.Raw))); ok {
		resp.State.Raw = state
		r.identify(resp.Identity, state)
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, lineageKey, nil)...)
}

// apply records the planned numbers, and returns the new state.
func (r *claimResource) apply(ctx context.Context, diagnostics *diag.Diagnostics, plan tftypes.Value, prior *ledger.State) (tftypes.Value, bool) {
	if r.header(plan).poolless() {
		return plan, true
	}
	subject, problems := r.parse(plan)
	if report(diagnostics, problems.Errors()) || !r.connected(diagnostics) {
		return plan, false
	}
	applied, problems := r.run.Apply(ctx, r.proposal(plan, subject, prior), r.contents(plan))
	return tfvalue.With(plan, receipt{maybe.Known(applied.Token), maybe.Known(applied.Revision)}), !report(diagnostics, problems)
}

func (r *claimResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state := r.state(req.State.Raw); state.Pool != "" && r.connected(&resp.Diagnostics) {
		report(&resp.Diagnostics, r.run.Delete(ctx, state))
	}
}
