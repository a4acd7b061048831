package provider

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

var _ datasource.DataSourceWithConfigure = (*claimsDataSource)(nil)

// claimsDataSource reads a pool's apps, or its services.
type claimsDataSource struct {
	*claimKind
	dataSourceConnection
}

func (d *claimsDataSource) plural() string { return string(d.kind) + "s" }

func (d *claimsDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName() + "s"
}

func (d *claimsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("Reads a pool's applied %s from the ledger, whichever workspaces they belong to.", d.plural()),
		Attributes: map[string]schema.Attribute{
			"pool":     schema.StringAttribute{Required: true, MarkdownDescription: poolDescription},
			"selector": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: selectorDescription},
			d.plural(): schema.MapAttribute{
				Computed:            true,
				ElementType:         d.schema.Type(),
				MarkdownDescription: fmt.Sprintf("Name to an object with every attribute of the `%s` resource.", d.typeName()),
			},
		},
	}
}

func (d *claimsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	_, claims := d.selectClaims(ctx, &resp.Diagnostics, d.kind, req.Config.Raw)
	var problems problem.List
	objects := make(map[string]tftypes.Value, len(claims))
	for _, claim := range claims {
		objects[claim.Name] = d.object(&problems, claim, claim.Token)
	}
	report(&resp.Diagnostics, problems)

	attributes := maps.Clone(tfvalue.Attributes(req.Config.Raw))
	attributes[d.plural()] = tftypes.NewValue(tftypes.Map{ElementType: d.objectType}, objects)
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), attributes)
}

// selectClaims returns the claims that a pool and a selector argument pick.
func (c connection) selectClaims(ctx context.Context, diagnostics *diag.Diagnostics, kind ledger.Kind, config tftypes.Value) (string, []*ledger.Claim) {
	query := tfvalue.Decode[struct {
		Pool     string            `json:"pool"`
		Selector map[string]string `json:"selector"`
	}](config)
	var problems problem.List
	input.Name(&problems, problem.Path{"pool"}, maybe.Known(query.Pool))
	if report(diagnostics, problems) || !c.connected(diagnostics) {
		return query.Pool, nil
	}
	claims, problems := c.run.List(ctx, query.Pool, kind, query.Selector)
	report(diagnostics, problems)
	return query.Pool, claims
}
