package direct

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Resource is a managed resource's life cycle. A null value is a resource that
// does not exist.
type Resource interface {
	DirectSchema() *Schema
	// Validate must refuse nothing that Plan accepts.
	Validate(config tftypes.Value) problem.List
	// Plan gets the configuration with the schema's defaults filled in, or null
	// for a destroy. In the second plan of a replacement, prior has a null Value
	// and the Private of the first.
	Plan(ctx context.Context, config tftypes.Value, prior Object) (Plan, problem.List)
	// Apply gets the Private of the plan, for a delete too. If it fails, state
	// keeps the prior value, with that Private.
	Apply(ctx context.Context, planned Object, prior tftypes.Value) (Object, problem.List)
	Refresh(ctx context.Context, state Object) (Object, problem.List)
}

// Object is a resource's attributes, and the private state that Terraform keeps beside them.
type Object struct {
	Value   tftypes.Value
	Private []byte
}

// Identified is a Resource with an identity, which is part of its state.
type Identified interface {
	IdentityType() tftypes.Type
	Identity(state tftypes.Value) tftypes.Value
}

// Observer is a Resource that is shown each of its states as Terraform loads
// it. That happens in plans and applies, under -refresh=false too, and for
// tainted and deposed objects. Observe may be called concurrently.
type Observer interface {
	Observe(state tftypes.Value)
}

// Plan is a planned change.
type Plan struct {
	State   tftypes.Value
	Private []byte
}

// ValidateResourceConfig implements tfprotov6.ResourceServer. Terraform calls it
// on a configured provider only just before a plan, which makes the same checks.
func (s *Server) ValidateResourceConfig(_ context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if s.configured.Load() {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	r := s.Resources[req.TypeName]
	c := call{schema: r.DirectSchema()}
	config := c.decode(req.Config)
	c.checkNumbers(config)
	if !c.failed() {
		c.problems = r.Validate(config).Errors() // The plan would repeat any warning.
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: c.diagnostics()}, nil
}

// UpgradeResourceState implements tfprotov6.ResourceServer.
func (s *Server) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	r := s.Resources[req.TypeName]
	c := call{schema: r.DirectSchema()}
	state, err := c.schema.FromStored(req.RawState.JSON, req.Version)
	if err != nil {
		c.problems.Errorf(nil, "State cannot be read", "The state of this %s cannot be read: %v. If it was edited by hand, restore it.", req.TypeName, err)
	}
	upgraded := c.encode(state)
	if observer, observes := r.(Observer); observes && !c.failed() {
		observer.Observe(state)
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: upgraded, Diagnostics: c.diagnostics()}, nil
}

// ReadResource implements tfprotov6.ResourceServer.
func (s *Server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r := s.Resources[req.TypeName]
	c := call{schema: r.DirectSchema()}
	current := c.decode(req.CurrentState)
	var state Object
	if !c.failed() {
		state, c.problems = r.Refresh(ctx, Object{current, req.Private})
	}
	resp := &tfprotov6.ReadResourceResponse{Private: state.Private}
	resp.Deferred = s.deferral(req.TypeName, req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed)
	resp.NewState = c.encodeOrEcho(state.Value, current, req.CurrentState)
	resp.NewIdentity = c.identity(r, state.Value)
	resp.Diagnostics = c.diagnostics()
	return resp, nil
}

// PlanResourceChange implements tfprotov6.ResourceServer.
func (s *Server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	r := s.Resources[req.TypeName]
	c := call{schema: r.DirectSchema()}
	prior := c.decode(req.PriorState)
	config := c.withDefaults(ctx, s.Framework, req.TypeName, c.decode(req.Config))
	c.checkNumbers(config)
	var plan Plan
	if !c.failed() {
		plan, c.problems = r.Plan(ctx, config, Object{prior, req.PriorPrivate})
	}
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedPrivate: plan.Private}
	// A deferred change is planned too, since what depends on it is planned from its values.
	resp.Deferred = s.deferral(req.TypeName, req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed)
	resp.PlannedState = c.encodeOrEcho(plan.State, prior, req.PriorState)
	resp.PlannedIdentity = c.identity(r, plan.State)
	resp.Diagnostics = c.diagnostics()
	return resp, nil
}

// ApplyResourceChange implements tfprotov6.ResourceServer.
func (s *Server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	r := s.Resources[req.TypeName]
	c := call{schema: r.DirectSchema()}
	planned := c.decode(req.PlannedState)
	prior := c.decode(req.PriorState)
	var state Object
	if !c.failed() {
		state, c.problems = r.Apply(ctx, Object{planned, req.PlannedPrivate}, prior)
	}
	resp := &tfprotov6.ApplyResourceChangeResponse{Private: state.Private}
	resp.NewState = c.encode(state.Value)
	resp.NewIdentity = c.identity(r, state.Value)
	resp.Diagnostics = c.diagnostics()
	if c.failed() {
		unchanged := call{schema: c.schema}
		resp.NewState, resp.Private, resp.NewIdentity = req.PriorState, req.PlannedPrivate, unchanged.identity(r, prior)
	}
	return resp, nil
}

// identity returns nil while any part is unknown, which Terraform would refuse
// in the plan of an update.
func (c *call) identity(r Resource, state tftypes.Value) *tfprotov6.ResourceIdentityData {
	identified, hasIdentity := r.(Identified)
	if !hasIdentity || c.failed() || state.IsNull() {
		return nil
	}
	identity := identified.Identity(state)
	if !identity.IsFullyKnown() {
		return nil
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: c.encodeAs(identified.IdentityType(), identity)}
}
