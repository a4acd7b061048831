package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

var _ datasource.DataSourceWithConfigure = (*claimDataSource)(nil)

// claimDataSource reads one app or service.
type claimDataSource struct {
	*claimKind
	dataSourceConnection
}

func (d *claimDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName()
}

func (d *claimDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("Reads an applied `%s` from the ledger, for use in another workspace.", d.typeName()),
		Attributes:          d.readOnlyAttributes(),
	}
}

func (d *claimDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	resp.State.Raw = d.findClaim(ctx, &resp.Diagnostics, d.claimKind, req.Config.Raw)
}

// findClaim returns the resource that a data source names. If a repair has not
// restored it yet, every attribute but the arguments is null.
func (c connection) findClaim(ctx context.Context, diagnostics *diag.Diagnostics, kind *claimKind, config tftypes.Value) tftypes.Value {
	var problems problem.List
	h := kind.header(config)
	input.Name(&problems, problem.Path{kind.poolArgument()}, h.Pool)
	if report(diagnostics, problems) || !c.connected(diagnostics) {
		return config
	}
	claim, problems := c.run.Find(ctx, h.Pool.Value, ledger.Owner{Kind: kind.kind, Name: h.Name.Value})
	if claim != nil {
		config = kind.object(&problems, claim, claim.Token)
	}
	report(diagnostics, problems)
	return config
}

// readOnlyAttributes returns the resource's attributes as a data source has them.
func (k *claimKind) readOnlyAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, attribute := range k.schema.Attributes {
		description := attribute.GetMarkdownDescription()
		switch valueType := attribute.GetType().(type) {
		case types.MapType:
			attributes[name] = schema.MapAttribute{Computed: true, ElementType: valueType.ElemType, MarkdownDescription: description}
		case types.ListType:
			attributes[name] = schema.ListAttribute{Computed: true, ElementType: valueType.ElemType, MarkdownDescription: description}
		default:
			attributes[name] = readOnlyPrimitive(valueType, description)
		}
	}
	attributes["name"] = schema.StringAttribute{Required: true, MarkdownDescription: fmt.Sprintf("The %s's name.", k.kind)}
	attributes[k.poolArgument()] = schema.StringAttribute{Required: true, MarkdownDescription: poolDescription}
	return attributes
}

func readOnlyPrimitive(valueType attr.Type, description string) schema.Attribute {
	switch valueType {
	case types.BoolType:
		return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
	case types.Int64Type:
		return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
	}
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}
