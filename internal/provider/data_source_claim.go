package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// claimDataSource reads one app, service or port.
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
	var problems problem.List
	r := d.resource
	h := r.header(config)
	input.Name(&problems, problem.Path{"pool"}, h.Pool)
	if !r.ready(&problems) {
		return config, problems
	}
	claim, problems := r.run.Find(ctx, h.Pool.Value, ledger.Owner{Kind: r.kind, Name: h.Name.Value})
	if problems.Failed() {
		return config, problems
	}
	object := r.object(&problems, claim, claim.Token)
	return object, problems
}

// readOnlyAttributes returns the resource's attributes as a data source has them.
func (r *claimResource) readOnlyAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, attribute := range r.schema.Attributes {
		attributes[name] = readOnly(attribute)
	}
	attributes["name"] = schema.StringAttribute{Required: true, MarkdownDescription: fmt.Sprintf("The %s's name.", r.kind)}
	attributes[r.poolArgument()] = schema.StringAttribute{Required: true, MarkdownDescription: poolDescription}
	return attributes
}

// readOnly returns a resource's attribute as a data source's computed one, of the same type.
func readOnly(attribute resourceschema.Attribute) schema.Attribute {
	// The rest of a description is about setting the attribute.
	description, _, _ := strings.Cut(attribute.GetMarkdownDescription(), ". ")
	description = strings.TrimSuffix(description, ".") + "."
	sensitive := attribute.IsSensitive()
	switch valueType := attribute.GetType().(type) {
	case basetypes.StringType:
		return schema.StringAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description}
	case basetypes.BoolType:
		return schema.BoolAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description}
	case basetypes.Int32Type, basetypes.Int64Type:
		return schema.Int64Attribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description}
	case basetypes.NumberType, basetypes.Float32Type, basetypes.Float64Type:
		return schema.NumberAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description}
	case basetypes.DynamicType:
		return schema.DynamicAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description}
	case basetypes.ListType:
		return schema.ListAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description, ElementType: valueType.ElemType}
	case basetypes.SetType:
		return schema.SetAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description, ElementType: valueType.ElemType}
	case basetypes.MapType:
		return schema.MapAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description, ElementType: valueType.ElemType}
	case basetypes.ObjectType:
		return schema.ObjectAttribute{Computed: true, Sensitive: sensitive, MarkdownDescription: description, AttributeTypes: valueType.AttrTypes}
	default:
		panic(fmt.Sprintf("no data source attribute has the type %s", valueType))
	}
}
