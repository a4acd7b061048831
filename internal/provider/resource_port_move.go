package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

var _ resource.ResourceWithMoveState = portResource{}

// portResource is a port that can take the place of a random_integer. A move sees
// neither the configuration nor the store, so it leaves a state with a number and
// no pool. Until an apply has claimed that number, each plan asks for it as a pin.
type portResource struct{ *claimResource }

func (portResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveRandomInteger}}
}

func moveRandomInteger(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	const summary = "Resource cannot become a port"
	if req.SourceTypeName != "random_integer" {
		resp.Diagnostics.AddError(summary, fmt.Sprintf(
			"Only a random_integer can be moved to a portplan_port, and this is a %s. Remove the moved block. To keep a number, free it in one apply, and set port to it in the next.",
			req.SourceTypeName))
		return
	}
	var source struct {
		Result json.Number `json:"result"`
	}
	if err := json.Unmarshal(req.SourceRawState.JSON, &source); err != nil {
		resp.Diagnostics.AddError(summary, fmt.Sprintf("The state of the random_integer cannot be read: %v. If it was edited by hand, restore it.", err))
		return
	}
	result, err := source.Result.Int64()
	if err != nil || result < 1 || result > ports.Max {
		resp.Diagnostics.AddError(summary, fmt.Sprintf(
			"The result of the random_integer is %q, and ports run from 1 to %d. Remove the moved block, and set port to the number that is in use.", source.Result, ports.Max))
		return
	}
	resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("port"), result)...)
}

// Plan pins a moved port to its number, unless the configuration pins another.
func (r portResource) Plan(ctx context.Context, config tftypes.Value, prior direct.Object) (direct.Plan, problem.List) {
	moved := !prior.Value.IsNull() && tfvalue.Attributes(prior.Value)["pool"].IsNull()
	if !moved || config.IsNull() || !tfvalue.Attributes(config)["port"].IsNull() {
		return r.claimResource.Plan(ctx, config, prior)
	}
	number := tfvalue.Decode[topology.PortOutputs](prior.Value)
	plan, problems := r.claimResource.Plan(ctx, tfvalue.With(config, number), prior)
	for i, p := range problems {
		if !p.Warning && slices.Equal(p.Path, problem.Path{"port"}) {
			problems[i].Detail += fmt.Sprintf("\n\n%d is the result of the random_integer that was moved here. To give it another number, set port.", number.Port.Value)
		}
	}
	return plan, problems
}
