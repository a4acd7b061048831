package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/table"
)

type tableResource struct{}

func (tableResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName + "_table"
}

func (tableResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Gives each of many names a port, with no ledger: the result depends only on the arguments and this resource's own state. " +
			"Ports are unique within the table. Replacing the table starts it afresh.",
		Attributes: map[string]schema.Attribute{
			"ports": rangesArgument,

			"names": schema.ListAttribute{
				Optional:            true,
				ElementType:         types.StringType,
				MarkdownDescription: "The names that need a port, in any order: letters, digits and `._-/`. A name keeps its port while it is listed.",
			},
			"fixed": schema.MapAttribute{
				Optional:            true,
				ElementType:         types.NumberType,
				MarkdownDescription: "Name to the port that it must have. These need not be in `names`.",
			},
			"exclude":  excludeArgument,
			"strategy": strategyArgument,

			"assigned": schema.MapAttribute{Computed: true, ElementType: types.NumberType, MarkdownDescription: "Name to port."},
		},
	}
}

func (tableResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	parsed, problems := table.Parse(tfvalue.Decode[table.Config](req.Plan.Raw))
	if report(&resp.Diagnostics, problems) {
		return
	}
	outputs, problems := parsed.Assign(tfvalue.Decode[struct {
		Assigned map[string]int `json:"assigned"`
	}](req.State.Raw).Assigned)
	report(&resp.Diagnostics, problems)
	resp.Plan.Raw = tfvalue.With(req.Plan.Raw, outputs)
}

func (tableResource) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (tableResource) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (tableResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (tableResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
