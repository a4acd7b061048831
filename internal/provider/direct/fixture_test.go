package direct_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

const typeName = "test_thing"

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatal(args ...any)
}

// thing is a resource that plans its configuration. Each call fails with
// problems, and adds its own name to the private state.
type thing struct {
	direct.DeclaredResource
	schema       schema.Schema
	directSchema *direct.Schema
	problems     problem.List
}

func newThing(attributes map[string]schema.Attribute, upgraders ...direct.Upgrader) *thing {
	s := schema.Schema{Attributes: attributes, Version: int64(len(upgraders))}
	return &thing{schema: s, directSchema: direct.NewSchema(s, upgraders...)}
}

func (r *thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
}

func (r *thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *thing) DirectSchema() *direct.Schema { return r.directSchema }

func (r *thing) Validate(tftypes.Value) problem.List { return r.problems }

func (r *thing) Plan(_ context.Context, config tftypes.Value, prior direct.Object) (direct.Plan, problem.List) {
	return direct.Plan{State: config, Private: append(prior.Private, " plan"...)}, r.problems
}

func (r *thing) Apply(_ context.Context, planned direct.Object, _ tftypes.Value) (direct.Object, problem.List) {
	return direct.Object{Value: planned.Value, Private: append(planned.Private, " apply"...)}, r.problems
}

func (r *thing) Refresh(_ context.Context, state direct.Object) (direct.Object, problem.List) {
	return direct.Object{Value: state.Value, Private: append(state.Private, " refresh"...)}, r.problems
}

func (r *thing) objectType() tftypes.Type { return r.schema.Type().TerraformType(context.Background()) }

// wire returns a value of the resource, given as JSON, as Terraform sends it.
func (r *thing) wire(t tester, text string) *tfprotov6.DynamicValue {
	t.Helper()
	value, err := tfvalue.FromJSON([]byte(text), r.objectType())
	if err != nil {
		t.Fatal(err)
	}
	return encode(t, value)
}

// source is a data source that returns its configuration.
type source struct {
	direct.DeclaredDataSource
	schema datasourceschema.Schema
}

func (d source) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName
}

func (d source) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema
}

func (d source) DirectSchema() *direct.Schema { return direct.NewDataSourceSchema(d.schema) }

func (d source) Look(_ context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	return config, nil
}

type testProvider struct {
	resource   resource.Resource
	dataSource datasource.DataSource
}

func (testProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}

func (testProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (testProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (p testProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

func (p testProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return p.dataSource }}
}

// serve returns a server for a resource and a data source. Its Framework gives the answers to compare with.
func serve(r *thing, d source) *direct.Server {
	return &direct.Server{
		Framework:   providerserver.NewProtocol6(testProvider{r, d})().(direct.Framework),
		Resources:   map[string]direct.Resource{typeName: r},
		DataSources: map[string]direct.DataSource{typeName: d},
	}
}

func encode(t tester, value tftypes.Value) *tfprotov6.DynamicValue {
	t.Helper()
	wire, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		t.Fatal(err)
	}
	return &wire
}

func decode(t tester, wire *tfprotov6.DynamicValue, valueType tftypes.Type) tftypes.Value {
	t.Helper()
	value, err := wire.Unmarshal(valueType)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// ask makes a call whose transport must not fail.
func ask[Request, Response any](t tester, method func(context.Context, *Request) (*Response, error), req Request) *Response {
	t.Helper()
	resp, err := method(context.Background(), &req)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

// said returns each diagnostic on a line of its own, sorted.
func said(diagnostics []*tfprotov6.Diagnostic) string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, fmt.Sprintf("%s at %s: %s: %s", d.Severity, d.Attribute, d.Summary, d.Detail))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
