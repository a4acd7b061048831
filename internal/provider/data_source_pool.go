package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

var _ datasource.DataSourceWithConfigure = (*poolDataSource)(nil)

type poolDataSource struct {
	dataSourceConnection
}

func (d *poolDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = poolKind().typeName()
}

func (d *poolDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := poolKind().readOnlyAttributes()
	maps.Copy(attributes, map[string]schema.Attribute{
		"used": schema.Int64Attribute{Computed: true, MarkdownDescription: "How many ports are claimed."},
		"free": schema.Int64Attribute{Computed: true, MarkdownDescription: "How many ports are neither claimed nor excluded."},
		"allocations": schema.ListAttribute{
			Computed:    true,
			ElementType: tfvalue.TypeOf[ledger.Allocation](),
			MarkdownDescription: "Every claimed port or block, by port. `kind` is `app` or `service`. " +
				"`port_name` is null for a spare number inside a contiguous range.",
		},
	})
	resp.Schema = schema.Schema{MarkdownDescription: "Reads a pool's definition, and who has which of its ports.", Attributes: attributes}
}

func (d *poolDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	pool := d.findClaim(ctx, &resp.Diagnostics, poolKind(), req.Config.Raw)
	if resp.Diagnostics.HasError() {
		return
	}
	usage, problems := d.run.Usage(ctx, poolKind().header(pool).Pool.Value)
	report(&resp.Diagnostics, problems)

	attributes := maps.Clone(tfvalue.Attributes(pool))
	maps.Copy(attributes, tfvalue.Attributes(tfvalue.Encode(usage)))
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), attributes)
}
