package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// claimDataSource reads one app or service.
type claimDataSource struct {
	dataSourceDeclaration
	resource *claimResource
}

func newClaimDataSource(r *claimResource) claimDataSource {
	return claimDataSource{resource: r, dataSourceDeclaration: declareDataSource(string(r.kind), schema.Schema{
		MarkdownDescription: fmt.Sprintf("Reads an applied `%s` from the ledger, for use in another workspace. It has every attribute of that resource.", r.typeName),
		Attributes:          r.readOnlyAttributes(),
	})}
}

func (d claimDataSource) Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	return d.resource.find(ctx, config)
}

// find returns the resource that a data source names. If a repair has not
// restored it yet, it is blank, so that as much as possible still evaluates.
func (r *claimResource) find(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	var problems problem.List
	h := r.header(config)
	if input.Name(&problems, problem.Path{r.poolArgument()}, h.Pool); !r.ready(&problems) {
		return config, problems
	}
	claim, problems := r.run.Find(ctx, h.Pool.Value, ledger.Owner{Kind: r.kind, Name: h.Name.Value})
	if claim == nil {
		return tfvalue.WithEmptyCollections(config), problems
	}
	object := r.object(&problems, claim, claim.Token)
	return object, problems
}

// readOnlyAttributes returns the resource's attributes as a data source has them.
func (r *claimResource) readOnlyAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, attribute := range r.schema.Attributes {
		// The rest of a description is about setting the attribute.
		description, _, _ := strings.Cut(attribute.GetMarkdownDescription(), ". ")
		description = strings.TrimSuffix(description, ".") + "."
		switch valueType := attribute.GetType().(type) {
		case types.MapType:
			attributes[name] = schema.MapAttribute{Computed: true, ElementType: valueType.ElemType, MarkdownDescription: description}
		case types.ListType:
			attributes[name] = schema.ListAttribute{Computed: true, ElementType: valueType.ElemType, MarkdownDescription: description}
		default:
			attributes[name] = readOnlyPrimitive(valueType, description)
		}
	}
	attributes["name"] = schema.StringAttribute{Required: true, MarkdownDescription: fmt.Sprintf("The %s's name.", r.kind)}
	attributes[r.poolArgument()] = schema.StringAttribute{Required: true, MarkdownDescription: poolDescription}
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
