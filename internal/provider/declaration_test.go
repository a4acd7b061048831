package provider

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
)

func TestNothingHasAMethodThatWouldBeIgnored(t *testing.T) {
	instead := map[reflect.Type]string{
		reflect.TypeFor[resource.ResourceWithConfigure]():            "the connection",
		reflect.TypeFor[resource.ResourceWithConfigValidators]():     "Validate",
		reflect.TypeFor[resource.ResourceWithValidateConfig]():       "Validate",
		reflect.TypeFor[resource.ResourceWithModifyPlan]():           "Plan",
		reflect.TypeFor[resource.ResourceWithUpgradeState]():         "a direct.Upgrader",
		reflect.TypeFor[datasource.DataSourceWithConfigure]():        "the connection",
		reflect.TypeFor[datasource.DataSourceWithConfigValidators](): "Look",
		reflect.TypeFor[datasource.DataSourceWithValidateConfig]():   "Look",
	}
	check := func(name string, value any) {
		for ignored, advice := range instead {
			if reflect.TypeOf(value).Implements(ignored) {
				t.Errorf("%s is a %s, which package direct ignores: use %s", name, ignored, advice)
			}
		}
	}
	server := NewServer("test").(*direct.Server)
	for name, r := range server.Resources {
		check(name, r)
	}
	for name, d := range server.DataSources {
		check("data."+name, d)
	}
}

func TestDataSourcesMirrorEveryKindOfAttribute(t *testing.T) {
	members := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"a": schema.NumberAttribute{}}}
	for _, attribute := range []schema.Attribute{
		schema.StringAttribute{Sensitive: true},
		schema.BoolAttribute{},
		schema.NumberAttribute{},
		schema.Int32Attribute{},
		schema.Int64Attribute{},
		schema.Float32Attribute{},
		schema.Float64Attribute{},
		schema.DynamicAttribute{},
		schema.ListAttribute{ElementType: types.NumberType},
		schema.SetAttribute{ElementType: types.StringType, Sensitive: true},
		schema.MapAttribute{ElementType: types.BoolType},
		schema.ObjectAttribute{AttributeTypes: map[string]attr.Type{"a": types.StringType}},
		schema.ListNestedAttribute{NestedObject: members},
		schema.SetNestedAttribute{NestedObject: members},
		schema.MapNestedAttribute{NestedObject: members},
		schema.SingleNestedAttribute{Attributes: members.Attributes},
	} {
		mirror := readOnly(attribute)
		sameType := mirror.GetType().TerraformType(t.Context()).Equal(attribute.GetType().TerraformType(t.Context()))
		if !sameType || !mirror.IsComputed() || mirror.IsSensitive() != attribute.IsSensitive() {
			t.Errorf("a %T became %#v", attribute, mirror)
		}
	}
}
