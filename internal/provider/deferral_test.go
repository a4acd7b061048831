package provider_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// Only Terraform Stacks and experimental builds allow deferral, so this test speaks the protocol.
func TestAnUnknownStoreDefersWhatNeedsIt(t *testing.T) {
	t.Setenv("PORTPLAN_REPAIR", "")
	for name, c := range map[string]struct {
		store   any
		allowed bool
		want    string
	}{
		"unknown":              {tftypes.UnknownValue, true, "[plan read import data]"},
		"unknown, not allowed": {tftypes.UnknownValue, false, "[]"},
		"known":                {filepath.Join(t.TempDir(), "portplan.db"), true, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fmt.Sprint(deferredCalls(t, c.store, c.allowed)); got != c.want {
				t.Errorf("%s were deferred, want %s", got, c.want)
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func deferredCalls(t *testing.T, store any, allowed bool) (calls []string) {
	const app, table = "portplan_app", "portplan_table"
	ctx, server := t.Context(), provider.NewServer("test")
	schemas := must(server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}))
	wire := func(schema *tfprotov6.Schema, text string) *tfprotov6.DynamicValue {
		return new(must(tfprotov6.NewDynamicValue(schema.ValueType(), must(tfvalue.FromJSON([]byte(text), schema.ValueType())))))
	}
	settings := tftypes.NewValue(schemas.Provider.ValueType(), map[string]tftypes.Value{
		"store": tftypes.NewValue(tftypes.String, store), "workspace": tftypes.NewValue(tftypes.String, "test"),
	})
	must(server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: new(must(tfprotov6.NewDynamicValue(settings.Type(), settings)))}))

	note := func(call string, deferred *tfprotov6.Deferred, state *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic) {
		if deferred == nil {
			return
		}
		calls = append(calls, call)
		if deferred.Reason != tfprotov6.DeferredReasonProviderConfigUnknown || state == nil || len(diagnostics) > 0 {
			t.Errorf("%s was deferred for %s, with state %v and %v", call, deferred.Reason, state, diagnostics)
		}
	}
	plan := func(call, typeName, config string) {
		schema := schemas.ResourceSchemas[typeName]
		resp := must(server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
			TypeName: typeName, Config: wire(schema, config), PriorState: wire(schema, "null"),
			ClientCapabilities: &tfprotov6.PlanResourceChangeClientCapabilities{DeferralAllowed: allowed},
		}))
		note(call, resp.Deferred, resp.PlannedState, resp.Diagnostics)
	}
	const web = `{"name": "web", "pool": "nodes"}`
	plan("plan", app, web)
	plan("table", table, `{"ports": "1-9"}`)

	read := must(server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: app, CurrentState: wire(schemas.ResourceSchemas[app], web),
		ClientCapabilities: &tfprotov6.ReadResourceClientCapabilities{DeferralAllowed: allowed},
	}))
	note("read", read.Deferred, read.NewState, read.Diagnostics)

	imported := must(server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{
		TypeName: app, ID: "nodes/web", ClientCapabilities: &tfprotov6.ImportResourceStateClientCapabilities{DeferralAllowed: allowed},
	}))
	for _, resource := range imported.ImportedResources {
		note("import", imported.Deferred, resource.State, imported.Diagnostics)
	}

	data := must(server.ReadDataSource(ctx, &tfprotov6.ReadDataSourceRequest{
		TypeName: app, Config: wire(schemas.DataSourceSchemas[app], web),
		ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{DeferralAllowed: allowed},
	}))
	note("data", data.Deferred, data.State, data.Diagnostics)
	return calls
}
