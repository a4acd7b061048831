package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

func (r *claimResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	if r.kind == ledger.Pool {
		resp.Schema = schema.Schema{
			MarkdownDescription: "Finds every pool in the store, whether or not a state has it.",
			Attributes: map[string]schema.Attribute{
				"pool": schema.StringAttribute{Optional: true, MarkdownDescription: "Keeps only the pool of this name."},
			},
		}
		return
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("Finds every `%s` in a pool, whether or not a state has it.", r.typeName),
		Attributes: map[string]schema.Attribute{
			"pool": schema.StringAttribute{Required: true, MarkdownDescription: poolDescription},
		},
	}
	if _, labelled := r.schema.Attributes["labels"]; labelled {
		resp.Schema.Attributes["selector"] = schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: selectorDescription}
	}
}

// listClaims returns the claims that a list block asks for, and the pool that it names, if any.
func (r *claimResource) listClaims(ctx context.Context, config tftypes.Value) (pool string, claims []*ledger.Claim, problems problem.List) {
	if !tfvalue.Attributes(config)["pool"].IsNull() {
		found, problems := r.selectClaims(ctx, config)
		if found.miss != nil {
			// A query changes nothing, so an empty answer does no harm, and need not stop its other lists.
			problems.Add(problem.List{r.missProblem(found, "Correct the selector, or leave it out to list all.")}.Softened())
		}
		return found.pool, found.claims, problems
	}
	if r.ready(&problems) {
		claims, problems = r.run.Definitions(ctx)
	}
	return "", claims, problems
}

func (r *claimResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diagnostics diag.Diagnostics
	pool, claims, problems := r.listClaims(ctx, req.Config.Raw)
	report(&diagnostics, problems)
	if len(claims) == 0 {
		stream.Results = list.NoListResults
		if len(diagnostics) > 0 {
			stream.Results = list.ListResultsStreamDiagnostics(diagnostics)
		}
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, claim := range claims {
			var problems problem.List
			result := req.NewListResult(ctx)
			result.DisplayName = claim.ID(cmp.Or(pool, claim.Name))
			object := r.object(&problems, claim, "")
			report(&result.Diagnostics, problems)
			if !problems.Failed() {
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
