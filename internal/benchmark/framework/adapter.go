package main

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

const privateKey = "ledger"

type identified interface {
	resource.ResourceWithIdentity
	direct.Resource
	direct.Identified
}

// adapter gives a direct.Resource the framework's methods. It passes raw values,
// so it is the least that the framework could cost.
type adapter struct{ identified }

func (a adapter) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	report(&resp.Diagnostics, a.Validate(req.Config.Raw))
}

func (a adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config := maps.Clone(tfvalue.Attributes(req.Config.Raw))
	for _, name := range a.DirectSchema().Defaulted() {
		config[name] = tfvalue.Attributes(req.Plan.Raw)[name]
	}
	private, _ := req.Private.GetKey(ctx, privateKey) // Only a reserved key fails.
	plan, problems := a.Plan(ctx, tftypes.NewValue(req.Config.Raw.Type(), config), direct.Object{Value: req.State.Raw, Private: private})
	report(&resp.Diagnostics, problems)
	resp.Plan.Raw = plan.State
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, privateKey, plan.Private)...)
}

func (a adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	state, problems := a.Apply(ctx, direct.Object{Value: req.Plan.Raw}, tftypes.NewValue(req.Plan.Raw.Type(), nil))
	report(&resp.Diagnostics, problems)
	resp.State.Raw, resp.Identity.Raw = state.Value, a.Identity(state.Value)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, privateKey, state.Private)...)
}

func (a adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	private, _ := req.Private.GetKey(ctx, privateKey) // Only a reserved key fails.
	state, problems := a.Refresh(ctx, direct.Object{Value: req.State.Raw, Private: private})
	report(&resp.Diagnostics, problems)
	resp.State.Raw, resp.Identity.Raw = state.Value, a.Identity(state.Value)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, privateKey, state.Private)...)
}

func report(diagnostics *diag.Diagnostics, problems problem.List) {
	for _, p := range problems.Errors() {
		diagnostics.AddError(p.Summary, p.Detail)
	}
}
