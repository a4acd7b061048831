package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

type poolDataSource struct {
	dataSourceDeclaration
	resource *claimResource
}

func newPoolDataSource(r *claimResource) poolDataSource {
	attributes := r.readOnlyAttributes()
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
	return poolDataSource{resource: r, dataSourceDeclaration: declareDataSource(string(r.kind), schema.Schema{
		MarkdownDescription: "Reads a pool's definition, and who has which of its ports.",
		Attributes:          attributes,
	})}
}

func (d poolDataSource) Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	pool, problems := d.resource.find(ctx, config)
	if problems.Failed() {
		return config, problems
	}
	usage, problems := d.resource.run.Usage(ctx, d.resource.header(config).Pool.Value)
	attributes := maps.Clone(tfvalue.Attributes(pool))
	maps.Copy(attributes, tfvalue.Attributes(tfvalue.Encode(usage)))
	return tftypes.NewValue(d.objectType, attributes), problems
}
