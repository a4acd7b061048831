// Package provider adapts the rules to Terraform: schemas, conversion and
// diagnostics. It decides nothing about ports.
package provider

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
)

const (
	typeName     = "portplan"
	defaultStore = "portplan.db"
)

var (
	_ provider.ProviderWithFunctions     = (*portplanProvider)(nil)
	_ provider.ProviderWithListResources = (*portplanProvider)(nil)
)

type portplanProvider struct {
	version string
}

func (p *portplanProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (p *portplanProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Allocates ports during `plan`: known in the plan, kept at apply, never moved and never shared.",
		Attributes: map[string]schema.Attribute{
			"store": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				MarkdownDescription: "Where the ledger lives: a file path, `postgres://…`, `consul://host:port/prefix` or `s3://bucket/prefix`. " +
					"Defaults to `PORTPLAN_STORE`, or else the file `" + defaultStore + "`.",
			},
		},
	}
}

// Configure starts a run. Terraform calls it once for a plan and again for the apply.
func (p *portplanProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	location := tfvalue.Decode[struct {
		Store maybe.String `json:"store"`
	}](req.Config.Raw).Store
	run, problems := startRun(ctx, location)
	report(&resp.Diagnostics, problems)
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = run, run, run
}

// startRun returns nil if the store is unknown: the default would be the wrong ledger.
func startRun(ctx context.Context, location maybe.String) (*ledger.Run, problem.List) {
	var problems problem.List
	repair := ledger.Repair(strings.ToLower(strings.TrimSpace(os.Getenv("PORTPLAN_REPAIR"))))
	if repair != ledger.NoRepair && repair != ledger.Rebuild && repair != ledger.Done {
		problems.Errorf(nil, "Invalid PORTPLAN_REPAIR", "PORTPLAN_REPAIR is %s. Set it to %q or %q for one run, or unset it.",
			problem.Quote(string(repair)), ledger.Rebuild, ledger.Done)
	}
	if location.Unknown || problems.Failed() {
		return nil, problems
	}
	// The error has no path, or Terraform would print the line with the password.
	store, err := dial.Open(ctx, cmp.Or(strings.TrimSpace(location.Value), strings.TrimSpace(os.Getenv("PORTPLAN_STORE")), defaultStore))
	if err != nil {
		problems.Errorf(nil, "Invalid store", "Check the provider's store, or PORTPLAN_STORE: %v.", err)
		return nil, problems
	}
	return ledger.NewRun(store, repair, time.Now), nil
}

func (p *portplanProvider) Resources(context.Context) []func() resource.Resource {
	resources := []func() resource.Resource{func() resource.Resource { return tableResource{} }}
	for _, kind := range claimKinds() {
		resources = append(resources, func() resource.Resource { return &claimResource{claimKind: kind} })
	}
	return resources
}

func (p *portplanProvider) ListResources(context.Context) []func() list.ListResource {
	var lists []func() list.ListResource
	for _, kind := range claimKinds() {
		lists = append(lists, func() list.ListResource { return &claimResource{claimKind: kind} })
	}
	return lists
}

func (p *portplanProvider) DataSources(context.Context) []func() datasource.DataSource {
	sources := []func() datasource.DataSource{func() datasource.DataSource { return &poolDataSource{} }}
	for _, kind := range []*claimKind{appKind(), serviceKind()} {
		sources = append(sources,
			func() datasource.DataSource { return &claimDataSource{claimKind: kind} },
			func() datasource.DataSource { return &claimsDataSource{claimKind: kind} },
		)
	}
	return sources
}

func (p *portplanProvider) Functions(context.Context) []func() function.Function {
	return append(rangeFunctions(), manifestFunctions()...)
}
