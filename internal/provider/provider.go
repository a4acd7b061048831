// Package provider adapts the rules to Terraform: schemas, conversion and
// diagnostics. It decides nothing about ports.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
)

const providerName = "portplan"

var (
	_ provider.ProviderWithFunctions     = (*portplanProvider)(nil)
	_ provider.ProviderWithListResources = (*portplanProvider)(nil)
)

// The framework declares each resource and data source, and package direct runs it.
type (
	managedResource interface {
		resource.Resource
		direct.Resource
		TypeName() string
	}
	dataSource interface {
		datasource.DataSource
		direct.DataSource
		TypeName() string
	}
)

type portplanProvider struct {
	version     string
	connection  *connection
	resources   []managedResource
	lists       []list.ListResource
	dataSources []dataSource
}

// NewServer returns the provider as Terraform sees it.
func NewServer(version string) tfprotov6.ProviderServer {
	c := &connection{}
	pool, app, service := newPoolResource(c), newAppResource(c), newServiceResource(c)
	port, table := newPortResource(c), newTableResource()
	p := &portplanProvider{
		version:    version,
		connection: c,
		resources:  []managedResource{pool, app, serviceResource{service}, portResource{port}, table},
		lists:      []list.ListResource{pool, app, service, port},
		dataSources: []dataSource{
			newPoolDataSource(pool),
			newClaimDataSource(app), newClaimsDataSource(app),
			newClaimDataSource(service), newClaimsDataSource(service),
			newClaimDataSource(port),
		},
	}
	server := &direct.Server{
		Framework:   providerserver.NewProtocol6(p)().(direct.Framework),
		Resources:   map[string]direct.Resource{},
		DataSources: map[string]direct.DataSource{},
		Defer:       func(typeName string) bool { return c.run == nil && typeName != table.TypeName() },
	}
	for _, r := range p.resources {
		server.Resources[r.TypeName()] = r
	}
	for _, d := range p.dataSources {
		server.DataSources[d.TypeName()] = d
	}
	return server
}

func (p *portplanProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = providerName, p.version
}

func (p *portplanProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Allocates ports during `plan`: known in the plan, kept at apply, never moved and never shared.",
		Attributes: map[string]schema.Attribute{
			"store": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				MarkdownDescription: "Where the ledger lives: a file path, `postgres://…`, `consul://host:port/prefix`, `s3://bucket/prefix`, `azblob://account/container/prefix` or `gs://bucket/prefix`. " +
					"Defaults to `PORTPLAN_STORE`, or else the file `" + dial.DefaultLocation + "`.",
			},
			"workspace": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "This workspace's name in the ledger, which says where each claim came from. It must be the same wherever the workspace is planned or applied. " +
					"Defaults to `PORTPLAN_WORKSPACE`, or else its name in HCP Terraform, Spacelift or Scalr, or else the repository's name, the path in it of the root module or Terragrunt unit, " +
					"and any Terraform workspace other than `default`, as in `infra/teams/shop:staging`.",
			},
		},
	}
}

// Configure starts a run. Terraform calls it once for a plan and again for the apply.
func (p *portplanProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	report(&resp.Diagnostics, p.connection.connect(ctx, tfvalue.Decode[settings](req.Config.Raw)))
}

func (p *portplanProvider) Resources(context.Context) []func() resource.Resource {
	return factories[resource.Resource](p.resources)
}

func (p *portplanProvider) ListResources(context.Context) []func() list.ListResource {
	return factories[list.ListResource](p.lists)
}

func (p *portplanProvider) DataSources(context.Context) []func() datasource.DataSource {
	return factories[datasource.DataSource](p.dataSources)
}

// factories returns each value from a function, as the framework asks. None of
// them keeps anything between calls.
func factories[Interface, T any](values []T) []func() Interface {
	functions := make([]func() Interface, len(values))
	for i, value := range values {
		functions[i] = func() Interface { return any(value).(Interface) }
	}
	return functions
}
