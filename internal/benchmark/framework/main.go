// Command framework is portplan without package direct: the framework answers
// the calls that Terraform makes for each resource. It shows what direct saves,
// and can only create, read and plan resources that have an identity.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	portplan "github.com/portplan/terraform-provider-portplan/internal/provider"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
)

func main() {
	usual := portplan.NewServer("framework").(*direct.Server)
	s := server{ProviderServer: providerserver.NewProtocol6(resources(usual.Resources))(), usual: usual}
	if err := portplan.Serve(s, false); err != nil {
		log.Fatal(err)
	}
}

// server leaves the usual server to open the ledger, which its resources share.
type server struct {
	tfprotov6.ProviderServer
	usual *direct.Server
}

func (s server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return s.usual.GetProviderSchema(ctx, req)
}

func (s server) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return s.usual.ValidateProviderConfig(ctx, req)
}

func (s server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return s.usual.ConfigureProvider(ctx, req)
}

// resources is a provider that has nothing else.
type resources map[string]direct.Resource

func (resources) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}

func (resources) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (resources) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (resources) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (all resources) Resources(context.Context) (factories []func() resource.Resource) {
	for _, r := range all {
		if declared, hasIdentity := r.(identified); hasIdentity {
			factories = append(factories, func() resource.Resource { return adapter{declared} })
		}
	}
	return factories
}
