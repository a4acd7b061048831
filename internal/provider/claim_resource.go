package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

var (
	_ resource.ResourceWithImportState = (*claimResource)(nil)
	_ resource.ResourceWithIdentity    = (*claimResource)(nil)
	_ direct.Observer                  = (*claimResource)(nil)
	_ direct.Identified                = (*claimResource)(nil)
)

// claimResource is the life cycle of a pool, an app, a service or a port: a
// resource that the ledger records.
type claimResource struct {
	resourceDeclaration
	*connection
	claimKind
}

// claimKind is all that differs between pools, apps, services and ports.
type claimKind struct {
	kind ledger.Kind
	// parse checks a configuration.
	parse func(config tftypes.Value) (parsedConfig, problem.List)
}

// parsedConfig is a checked configuration.
type parsedConfig struct {
	request    allocator.Request
	definition maybe.Of[*allocator.Definition]
	policy     maybe.Of[*policy.Definition]
	// outputs returns the computed attributes, as a struct.
	outputs func(allocator.Result) (any, problem.List)
}

func newClaimResource(c *connection, s schema.Schema, kind claimKind) *claimResource {
	maps.Copy(s.Attributes, map[string]schema.Attribute{
		"token": schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "Ties this state to its record in the ledger. It is not a secret. Null without a pool, and from an import until the next apply.",
		},
		"revision": schema.Int64Attribute{
			Computed:            true,
			MarkdownDescription: "Rises with each change to that record, so that a ledger which has lost one, or a saved plan that is out of date, is noticed.",
		},
	})
	return &claimResource{resourceDeclaration: declareResource(string(kind.kind), s), connection: c, claimKind: kind}
}

// Validate finds the mistakes that need neither state nor a ledger.
func (r *claimResource) Validate(config tftypes.Value) problem.List {
	parsed, problems := r.parse(config)
	if problems.Failed() {
		return problems
	}
	result, problems := ledger.Validate(parsed.request)
	if !problems.Failed() {
		_, problems = parsed.outputs(result)
	}
	return problems
}

// Observe tells the ledger which tokens this run has, before any plan needs to know.
func (r *claimResource) Observe(state tftypes.Value) {
	if r.run != nil && !state.IsNull() {
		r.run.See(tfvalue.Decode[claimLink](state).Token.Value)
	}
}

// Refresh brings state up to the ledger, and never takes a port from it
// because the ledger lacks one.
func (r *claimResource) Refresh(ctx context.Context, stored direct.Object) (direct.Object, problem.List) {
	state := r.state(stored)
	if state.Pool == "" || r.run == nil {
		return stored, nil
	}
	reading, problems := r.run.Read(ctx, *state)
	refreshed := direct.Object{Value: stored.Value, Private: reading.Private}
	switch {
	case reading.Gone:
		refreshed.Value = tftypes.NewValue(r.objectType, nil)
	case reading.Later != nil:
		refreshed.Value = r.object(&problems, reading.Later, state.Token)
	}
	return refreshed, problems
}

// Apply records the planned numbers, or frees them.
func (r *claimResource) Apply(ctx context.Context, planned direct.Object, prior tftypes.Value) (direct.Object, problem.List) {
	var problems problem.List
	if r.header(planned.Value).poolless() && r.header(prior).poolless() {
		return direct.Object{Value: planned.Value}, nil
	}
	if !r.ready(&problems) {
		return planned, problems
	}
	// The plan has passed the prior private state on.
	before := direct.Object{Value: prior, Private: planned.Private}
	if planned.Value.IsNull() {
		return direct.Object{Value: planned.Value}, r.run.Delete(ctx, *r.state(before))
	}
	parsed, problems := r.parse(planned.Value)
	contents, err := r.contents(planned.Value)
	if err != nil {
		problems.Errorf(nil, "Invalid plan", "The plan cannot be recorded, because %v. Plan again.", err)
	}
	if problems.Failed() {
		return planned, problems
	}
	applied, problems := r.run.Apply(ctx, r.proposal(planned.Value, before, parsed), contents)
	link := poollessLink
	if applied.Token != "" {
		link = claimLink{maybe.Known(applied.Token), maybe.Known(applied.Revision)}
	}
	return direct.Object{Value: tfvalue.With(planned.Value, link), Private: applied.Private}, problems
}
