package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/selector"
)

// claimsDataSource reads a pool's apps, or its services.
type claimsDataSource struct {
	dataSourceDeclaration
	resource *claimResource
	plural   string
}

func newClaimsDataSource(r *claimResource) claimsDataSource {
	plural := string(r.kind) + "s"
	return claimsDataSource{resource: r, plural: plural, dataSourceDeclaration: declareDataSource(plural, schema.Schema{
		MarkdownDescription: fmt.Sprintf("Reads a pool's applied %s from the ledger, whichever workspaces they belong to.", plural),
		Attributes: map[string]schema.Attribute{
			"pool": schema.StringAttribute{Required: true, MarkdownDescription: poolDescription},
			"selector": schema.MapAttribute{
				Optional:            true,
				ElementType:         types.StringType,
				MarkdownDescription: fmt.Sprintf("%s If the pool has %s and it matches none, the plan warns, or fails if one of its keys is on none of them.", selectorDescription, plural),
			},
			"allow_empty": schema.BoolAttribute{Optional: true, MarkdownDescription: "Lets `selector` match nothing, with no error or warning."},
			plural: schema.MapAttribute{
				Computed:            true,
				ElementType:         r.schema.Type(),
				MarkdownDescription: fmt.Sprintf("Name to an object with every attribute of the `%s` resource.", r.typeName),
			},
		},
	})}
}

func (d claimsDataSource) Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	found, problems := d.resource.selectClaims(ctx, config)
	if found.claims == nil {
		return config, problems // The list is null, which no one takes for an empty one.
	}
	allowEmpty := tfvalue.Decode[bool](tfvalue.Attributes(config)["allow_empty"])
	if found.miss != nil && !allowEmpty {
		problems = append(problems, d.resource.missProblem(found, "Correct the selector, or set allow_empty = true if an empty list is right."))
	}
	objects := make(map[string]tftypes.Value, len(found.claims))
	for _, claim := range found.claims {
		objects[claim.Name] = d.resource.object(&problems, claim, claim.Token)
	}
	attributes := maps.Clone(tfvalue.Attributes(config))
	attributes[d.plural] = tftypes.NewValue(attributes[d.plural].Type(), objects)
	return tftypes.NewValue(d.objectType, attributes), problems
}

// selection is the claims of a pool that a selector keeps.
type selection struct {
	pool string
	// claims is nil if the ledger gave no answer.
	claims []*ledger.Claim
	// miss is set if the selector kept none of them, and there were some.
	miss *selector.Miss
}

// selectClaims reads the pool and any selector that a configuration has.
func (r *claimResource) selectClaims(ctx context.Context, config tftypes.Value) (selection, problem.List) {
	arguments := tfvalue.Attributes(config)
	pool := tfvalue.Decode[string](arguments["pool"])
	var wanted selector.Selector
	if given, hasSelector := arguments["selector"]; hasSelector {
		wanted = tfvalue.Decode[selector.Selector](given)
	}
	var problems problem.List
	input.Name(&problems, problem.Path{"pool"}, maybe.Known(pool))
	if !r.ready(&problems) {
		return selection{}, problems
	}
	claims, problems := r.run.List(ctx, pool, r.kind)
	labels := make([]map[string]string, len(claims))
	for i, claim := range claims {
		labels[i] = claim.Labels
	}
	kept := slices.DeleteFunc(claims, func(claim *ledger.Claim) bool { return !wanted.Matches(claim.Labels) })
	return selection{pool: pool, claims: kept, miss: wanted.Miss(string(r.kind), labels)}, problems
}

// missProblem is an error for what is most likely a misspelling, and otherwise a warning.
func (r *claimResource) missProblem(found selection, wayOut string) problem.Problem {
	return problem.Problem{
		Path:    problem.Path{"selector"},
		Summary: fmt.Sprintf("Selector matches no %s", r.kind),
		Detail:  fmt.Sprintf("The selector matches nothing in pool %q. %s %s", found.pool, found.miss.Cause, wayOut),
		Warning: !found.miss.UnusedKey,
	}
}
