package direct_test

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/dynamicdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/numberdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue/tfvaluetest"
)

// These tests send generated values both to Server and to the framework alone.

type attributes = map[string]schema.Attribute

func nested(member schema.Attribute) schema.Attribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{"member": member}}}
}

// features has an attribute for each thing that a schema can declare.
var features = func() attributes {
	x := types.StringValue("x")
	objectType := map[string]attr.Type{"a": types.StringType}
	defaulted := schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("x")}
	return attributes{
		"set":          schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"number":       schema.NumberAttribute{Optional: true},
		"int64_map":    schema.MapAttribute{Optional: true, ElementType: types.Int64Type},
		"int64_set":    schema.SetAttribute{Optional: true, ElementType: types.Int64Type},
		"nested_int64": nested(schema.Int64Attribute{Optional: true}),

		"string_default":  defaulted,
		"bool_default":    schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(true)},
		"int64_default":   schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(2)},
		"number_default":  schema.NumberAttribute{Optional: true, Computed: true, Default: numberdefault.StaticBigFloat(big.NewFloat(1.5))},
		"dynamic_default": schema.DynamicAttribute{Optional: true, Computed: true, Default: dynamicdefault.StaticValue(types.DynamicValue(x))},
		"list_default": schema.ListAttribute{
			Optional: true, Computed: true, ElementType: types.StringType,
			Default: listdefault.StaticValue(types.ListValueMust(types.StringType, []attr.Value{x})),
		},
		"set_default": schema.SetAttribute{
			Optional: true, Computed: true, ElementType: types.StringType,
			Default: setdefault.StaticValue(types.SetValueMust(types.StringType, []attr.Value{x})),
		},
		"map_default": schema.MapAttribute{
			Optional: true, Computed: true, ElementType: types.StringType,
			Default: mapdefault.StaticValue(types.MapValueMust(types.StringType, map[string]attr.Value{"a": x})),
		},
		"object_default": schema.ObjectAttribute{
			Optional: true, Computed: true, AttributeTypes: objectType,
			Default: objectdefault.StaticValue(types.ObjectValueMust(objectType, map[string]attr.Value{"a": x})),
		},
	}
}()

// eachFeature checks a property of each feature, beside a second one.
func eachFeature(t *testing.T, property func(t *rapid.T, r *thing)) {
	t.Helper()
	names := slices.Sorted(maps.Keys(features))
	for _, name := range names {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			other := rapid.SampledFrom(names).Draw(t, "other")
			property(t, newThing(attributes{name: features[name], other: features[other]}))
		}))
	}
}

// drawObject draws each attribute, since Terraform never sends an unknown resource.
func drawObject(t *rapid.T, r *thing, draw func(*rapid.T, tftypes.Type) tftypes.Value) tftypes.Value {
	attributeTypes := r.objectType().(tftypes.Object).AttributeTypes
	values := map[string]tftypes.Value{}
	for _, name := range slices.Sorted(maps.Keys(attributeTypes)) {
		values[name] = tftypes.NewValue(attributeTypes[name], nil)
		if rapid.Bool().Draw(t, "set") {
			values[name] = draw(t, attributeTypes[name])
		}
	}
	return tftypes.NewValue(r.objectType(), values)
}

// drawValid draws an object that the framework's validation lets through.
func drawValid(t *rapid.T, r *thing, draw func(*rapid.T, tftypes.Type) tftypes.Value) tftypes.Value {
	framework := serve(r, source{}).Framework
	for {
		value := drawObject(t, r, draw)
		resp := ask(t, framework.ValidateResourceConfig, tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: encode(t, value)})
		if !strings.Contains(said(resp.Diagnostics), "ERROR") {
			return value
		}
	}
}

func expectEqual(t *rapid.T, r *thing, got, want *tfprotov6.DynamicValue) {
	gotValue, wantValue := decode(t, got, r.objectType()), decode(t, want, r.objectType())
	if !tfvaluetest.Cty(t, gotValue).RawEquals(tfvaluetest.Cty(t, wantValue)) {
		t.Fatalf("got %v\nand the framework %v", gotValue, wantValue)
	}
}

func TestValidationAgreesWithTheFramework(t *testing.T) {
	eachFeature(t, func(t *rapid.T, r *thing) {
		server := serve(r, source{})
		req := tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: encode(t, drawObject(t, r, tfvaluetest.ValueWithUnknowns))}
		got := said(ask(t, server.ValidateResourceConfig, req).Diagnostics)
		want := said(ask(t, server.Framework.ValidateResourceConfig, req).Diagnostics)
		// Server has its own words for a number that is not whole.
		bothRefuseANumber := strings.Contains(got, "Give a whole number") && strings.Contains(want, "integer")
		if got != want && !bothRefuseANumber {
			t.Fatalf("got %q\nand the framework %q", got, want)
		}
	})
}

func TestPlanAgreesWithTheFramework(t *testing.T) {
	eachFeature(t, func(t *rapid.T, r *thing) {
		server := serve(r, source{})
		config := encode(t, drawValid(t, r, tfvaluetest.ValueWithUnknowns))
		prior := r.wire(t, "null")
		if rapid.Bool().Draw(t, "exists") {
			prior = encode(t, drawValid(t, r, tfvaluetest.Value))
		}
		req := tfprotov6.PlanResourceChangeRequest{TypeName: typeName, Config: config, ProposedNewState: config, PriorState: prior}
		want := ask(t, server.Framework.PlanResourceChange, req)
		req.PriorPrivate = []byte("not the framework's")
		got := ask(t, server.PlanResourceChange, req)
		if said(got.Diagnostics) != said(want.Diagnostics) {
			t.Fatalf("got %s\nand the framework %s", said(got.Diagnostics), said(want.Diagnostics))
		}
		if len(want.Diagnostics) == 0 {
			expectEqual(t, r, got.PlannedState, want.PlannedState)
		}
	})
}

func TestStoredStateAgreesWithTheFramework(t *testing.T) {
	eachFeature(t, func(t *rapid.T, r *thing) {
		server := serve(r, source{})
		stored := tfvaluetest.Stored(t, drawValid(t, r, tfvaluetest.Value))
		req := tfprotov6.UpgradeResourceStateRequest{TypeName: typeName, RawState: &tfprotov6.RawState{JSON: stored}}
		want := ask(t, server.Framework.UpgradeResourceState, req).UpgradedState
		got := ask(t, server.UpgradeResourceState, req).UpgradedState
		expectEqual(t, r, got, want)

		read := ask(t, server.ReadResource, tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: got})
		expectEqual(t, r, read.NewState, want)
		applied := ask(t, server.ApplyResourceChange, tfprotov6.ApplyResourceChangeRequest{TypeName: typeName, PlannedState: got, PriorState: r.wire(t, "null")})
		expectEqual(t, r, applied.NewState, want)
	})
}
