package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (r *claimResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("Finds each %s that the ledger records in a pool, whether or not a state has it.", r.kind),
		Attributes: map[string]schema.Attribute{
			"pool": schema.StringAttribute{Required: true, MarkdownDescription: poolDescription},
		},
	}
	if r.kind != ledger.Pool {
		resp.Schema.Attributes["selector"] = schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: selectorDescription}
	}
}

func (r *claimResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diagnostics diag.Diagnostics
	pool, claims, problems := r.selectClaims(ctx, req.Config.Raw)
	if report(&diagnostics, problems) {
		stream.Results = list.ListResultsStreamDiagnostics(diagnostics)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, claim := range claims {
			var problems problem.List
			result := req.NewListResult(ctx)
			result.DisplayName = claim.ID(pool)
			object := r.object(&problems, claim, "")
			if !report(&result.Diagnostics, problems) {
				result.Identity.Raw = r.Identity(object)
			}
			if req.IncludeResource {
				result.Resource.Raw = object
			}
			if !yield(result) {
				return
			}
		}
	}
}
