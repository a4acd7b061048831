package direct_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

var named = attributes{"name": schema.StringAttribute{Optional: true}}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s is %q, and should hold %q", what, got, want)
	}
}

func TestPrivateStatePassesThroughEveryCall(t *testing.T) {
	r := newThing(named)
	server, value, null := serve(r, source{}), r.wire(t, `{"name": "a"}`), r.wire(t, "null")
	read := ask(t, server.ReadResource, tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: value, Private: []byte("stored")})
	plan := ask(t, server.PlanResourceChange, tfprotov6.PlanResourceChangeRequest{TypeName: typeName, Config: value, PriorState: null, PriorPrivate: read.Private})
	apply := tfprotov6.ApplyResourceChangeRequest{TypeName: typeName, PlannedState: null, PriorState: value, PlannedPrivate: plan.PlannedPrivate}
	expect(t, "private state", string(ask(t, server.ApplyResourceChange, apply).Private), "stored refresh plan apply")

	r.problems.Errorf(nil, "Refused", "")
	failed := ask(t, server.ApplyResourceChange, apply)
	if string(failed.Private) != "stored refresh plan" || failed.NewState != value {
		t.Errorf("a failed apply left %q and %v", failed.Private, failed.NewState)
	}
}

// identified is a thing whose identity is its whole state.
type identified struct{ *thing }

func (r identified) IdentityType() tftypes.Type { return r.objectType() }

func (r identified) Identity(state tftypes.Value) tftypes.Value { return state }

func TestIdentityFollowsARename(t *testing.T) {
	r := newThing(named)
	server := serve(r, source{})
	server.Resources[typeName] = identified{r}
	text := func(identity *tfprotov6.ResourceIdentityData) string {
		if identity == nil {
			return "none"
		}
		return string(tfvalue.ToJSON(decode(t, identity.IdentityData, r.objectType())))
	}
	before, after := r.wire(t, `{"name": "old"}`), r.wire(t, `{"name": "new"}`)
	plan := func(config *tfprotov6.DynamicValue) *tfprotov6.ResourceIdentityData {
		return ask(t, server.PlanResourceChange, tfprotov6.PlanResourceChangeRequest{
			TypeName: typeName, Config: config, PriorState: before, PriorIdentity: &tfprotov6.ResourceIdentityData{IdentityData: before},
		}).PlannedIdentity
	}
	unknown := tftypes.NewValue(r.objectType(), map[string]tftypes.Value{"name": tftypes.NewValue(tftypes.String, tftypes.UnknownValue)})
	expect(t, "the planned identity", text(plan(after)), "new")
	expect(t, "the identity of an unknown name", text(plan(encode(t, unknown))), "none")

	apply := tfprotov6.ApplyResourceChangeRequest{TypeName: typeName, PlannedState: after, PriorState: before, PlannedIdentity: plan(after)}
	expect(t, "the applied identity", text(ask(t, server.ApplyResourceChange, apply).NewIdentity), "new")
	r.problems.Errorf(nil, "Refused", "")
	expect(t, "the identity after a failed apply", text(ask(t, server.ApplyResourceChange, apply).NewIdentity), "old")
}

func TestUpgradersRunFromTheStoredVersion(t *testing.T) {
	rename := func(from, to string) direct.Upgrader {
		return func(attributes map[string]any) error {
			if _, isNumber := attributes[from].(json.Number); !isNumber {
				return errors.New("no " + from)
			}
			attributes[to] = attributes[from]
			return nil
		}
	}
	r := newThing(attributes{"v2": schema.Int64Attribute{Optional: true}}, rename("v0", "v1"), rename("v1", "v2"))
	for _, test := range []struct {
		version      int64
		stored, want string
	}{
		{0, `{"v0": 9007199254740993}`, `{"v2":9007199254740993}`},
		{1, `{"v0": 0, "v1": 1}`, `{"v2":1}`},
		{2, `{"v1": 1, "v2": 2}`, `{"v2":2}`},
		{3, `{"v2": 2}`, "a newer release wrote it, with schema version 3, and this one reads up to version 2: upgrade"},
		{-1, `{}`, "there is no schema version -1"},
		{1, `{}`, "upgrading from schema version 1: no v1"},
		{0, `null`, "it has no attributes"},
		{2, `{"v2": 80.5}`, "v2 is 80.5, which has a fraction"},
	} {
		resp := ask(t, serve(r, source{}).UpgradeResourceState, tfprotov6.UpgradeResourceStateRequest{
			TypeName: typeName, Version: test.version, RawState: &tfprotov6.RawState{JSON: []byte(test.stored)},
		})
		got := said(resp.Diagnostics)
		if got == "" {
			got = string(tfvalue.ToJSON(decode(t, resp.UpgradedState, r.objectType())))
		}
		expect(t, fmt.Sprint(test.stored, " at version ", test.version), got, test.want)
	}
}

func TestAFractionIsRefusedWhereItStands(t *testing.T) {
	r := newThing(attributes{"apps": nested(schema.MapAttribute{Optional: true, ElementType: types.Int64Type})})
	server, config := serve(r, source{}), r.wire(t, `{"apps": [{}, {"member": {"http": 80.5, "huge": 1e30, "sound": 80}}]}`)
	validated := ask(t, server.ValidateResourceConfig, tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: config})
	planned := ask(t, server.PlanResourceChange, tfprotov6.PlanResourceChangeRequest{TypeName: typeName, Config: config, PriorState: r.wire(t, `null`)})
	const want = `ERROR at AttributeName("apps"): Invalid number: apps.1.member.http is 80.5, which has a fraction. Give a whole number.
ERROR at AttributeName("apps"): Invalid number: apps.1.member.huge is 1e+30, which is out of range. Give a whole number.`
	for _, got := range []string{said(validated.Diagnostics), said(planned.Diagnostics)} {
		if got != want {
			t.Error(got)
		}
	}
}

func TestAConfiguredProviderLeavesValidationToThePlan(t *testing.T) {
	r := newThing(named)
	r.problems.Errorf(nil, "Refused", "For a reason.")
	server := serve(r, source{})
	validate := func() string {
		return said(ask(t, server.ValidateResourceConfig, tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: r.wire(t, `{}`)}).Diagnostics)
	}
	expect(t, "the validation", validate(), "Refused")
	ask(t, server.ConfigureProvider, tfprotov6.ConfigureProviderRequest{})
	if got := validate(); got != "" {
		t.Error(got)
	}
}

func TestADataSourcesSchemaIsEnforced(t *testing.T) {
	server := serve(newThing(named), source{schema: datasourceschema.Schema{Attributes: map[string]datasourceschema.Attribute{
		"name": datasourceschema.StringAttribute{Optional: true},
		"port": datasourceschema.Int64Attribute{Optional: true},
	}}})
	type config struct {
		Name string  `json:"name"`
		Port float64 `json:"port"`
	}
	resp := ask(t, server.ValidateDataResourceConfig, tfprotov6.ValidateDataResourceConfigRequest{TypeName: typeName, Config: encode(t, tfvalue.Encode(config{"web", 80.5}))})
	expect(t, "the refusal", said(resp.Diagnostics), "port is 80.5")
}

// observer is a thing that lists the states that it is shown.
type observer struct {
	*thing
	seen []string
}

func (r *observer) Observe(state tftypes.Value) {
	r.seen = append(r.seen, string(tfvalue.ToJSON(state)))
}

func TestAnObserverSeesEachReadableState(t *testing.T) {
	r := &observer{thing: newThing(named)}
	server := serve(r.thing, source{})
	server.Resources[typeName] = r
	for _, stored := range []string{`{"name": "a"}`, `{"name": `, `{"name": "b"}`} {
		ask(t, server.UpgradeResourceState, tfprotov6.UpgradeResourceStateRequest{TypeName: typeName, RawState: &tfprotov6.RawState{JSON: []byte(stored)}})
	}
	expect(t, "what it saw", fmt.Sprint(r.seen), `[{"name":"a"} {"name":"b"}]`)
}

func TestOnlyTheFirstPlanAsksTheFramework(t *testing.T) {
	r := newThing(attributes{"a": features["bool_default"], "b": features["nested_int64"], "c": features["set"]})
	server, config := serve(r, source{}), r.wire(t, "{}")
	req := tfprotov6.PlanResourceChangeRequest{TypeName: typeName, Config: config, PriorState: r.wire(t, "null")}
	ask(t, server.PlanResourceChange, req) // The first plan asks for the defaults.

	server.Framework = nil
	ask(t, server.ValidateResourceConfig, tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: config})
	planned := decode(t, ask(t, server.PlanResourceChange, req).PlannedState, r.objectType())
	expect(t, "the plan", string(tfvalue.ToJSON(planned)), `{"a":true}`)
}

func TestWhatCannotWorkIsRefusedByName(t *testing.T) {
	for want, declared := range map[string]schema.Schema{
		"Version 1 needs as many upgraders": {Version: 1},
		"Blocks is not supported":           {Blocks: map[string]schema.Block{"b": schema.SingleNestedBlock{}}},
		`WriteOnly, in attribute "a"`:       {Attributes: attributes{"a": nested(schema.StringAttribute{WriteOnly: true})}},
		`CustomType, in attribute "a"`:      {Attributes: attributes{"a": schema.StringAttribute{CustomType: types.StringType}}},
		`Validators, in attribute "a"`:      {Attributes: attributes{"a": nested(schema.StringAttribute{Validators: []validator.String{nil}})}},
		`PlanModifiers, in attribute "a"`:   {Attributes: attributes{"a": schema.StringAttribute{PlanModifiers: []planmodifier.String{nil}}}},
		`nested Default, in attribute "a"`:  {Attributes: attributes{"a": nested(features["string_default"])}},
		`Int32Type], in attribute "a"`:      {Attributes: attributes{"a": schema.ListAttribute{ElementType: types.Int32Type}}},
	} {
		t.Run(want, func(t *testing.T) {
			defer func() { expect(t, "the panic", fmt.Sprint(recover()), want) }()
			direct.NewSchema(declared)
		})
	}
}

func TestTheFrameworkCannotRunAResourceByItself(t *testing.T) {
	r := newThing(named)
	framework := serve(r, source{schema: datasourceschema.Schema{Attributes: map[string]datasourceschema.Attribute{
		"name": datasourceschema.StringAttribute{Optional: true},
	}}}).Framework
	value, null := r.wire(t, "{}"), r.wire(t, "null")
	apply := func(prior, planned *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
		return ask(t, framework.ApplyResourceChange, tfprotov6.ApplyResourceChangeRequest{TypeName: typeName, Config: planned, PriorState: prior, PlannedState: planned}).Diagnostics
	}
	for call, diagnostics := range map[string][]*tfprotov6.Diagnostic{
		"Create":      apply(null, value),
		"Update":      apply(value, value),
		"Delete":      apply(value, null),
		"Read":        ask(t, framework.ReadResource, tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: value}).Diagnostics,
		"data source": ask(t, framework.ReadDataSource, tfprotov6.ReadDataSourceRequest{TypeName: typeName, Config: value}).Diagnostics,
	} {
		expect(t, call, said(diagnostics), "ERROR at : Call reached the framework")
	}
}
