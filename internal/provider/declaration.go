package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// declaration is a resource's or data source's name and type.
type declaration struct {
	typeName   string
	objectType tftypes.Type
}

func (d declaration) TypeName() string { return d.typeName }

func (d declaration) ObjectType() tftypes.Type { return d.objectType }

// resourceDeclaration gives the framework a resource's schema.
type resourceDeclaration struct {
	direct.DeclaredResource
	declaration
	schema   schema.Schema
	defaults map[string]tftypes.Value
}

func declareResource(name string, s schema.Schema) resourceDeclaration {
	ctx := context.Background()
	d := resourceDeclaration{declaration: declaration{providerName + "_" + name, s.Type().TerraformType(ctx)}, schema: s, defaults: map[string]tftypes.Value{}}
	for name, attribute := range s.Attributes {
		if text, isString := attribute.(schema.StringAttribute); isString && text.Default != nil {
			var resp defaults.StringResponse
			text.Default.DefaultString(ctx, defaults.StringRequest{}, &resp)
			d.defaults[name] = tfvalue.Encode(resp.PlanValue.ValueString())
		}
	}
	return d
}

func (d resourceDeclaration) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = d.typeName
}

func (d resourceDeclaration) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = d.schema
}

func (d resourceDeclaration) withDefaults(config tftypes.Value) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(config))
	for name, value := range d.defaults {
		if attributes[name].IsNull() {
			attributes[name] = value
		}
	}
	return tftypes.NewValue(d.objectType, attributes)
}

// dataSourceDeclaration gives the framework a data source's schema.
type dataSourceDeclaration struct {
	direct.DeclaredDataSource
	declaration
	schema datasourceschema.Schema
}

func declareDataSource(name string, s datasourceschema.Schema) dataSourceDeclaration {
	return dataSourceDeclaration{declaration: declaration{providerName + "_" + name, s.Type().TerraformType(context.Background())}, schema: s}
}

func (d dataSourceDeclaration) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName
}

func (d dataSourceDeclaration) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema
}
