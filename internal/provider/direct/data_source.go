package direct

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// DataSource looks up what a configuration names.
type DataSource interface {
	ObjectType() tftypes.Type
	Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List)
}

// DeclaredDataSource completes the framework's interface for a DataSource.
type DeclaredDataSource struct{}

// Read is never reached.
func (DeclaredDataSource) Read(context.Context, datasource.ReadRequest, *datasource.ReadResponse) {}

// ValidateDataResourceConfig implements tfprotov6.DataSourceServer. Terraform
// has checked the types, and the rest needs the ledger.
func (s Server) ValidateDataResourceConfig(context.Context, *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return &tfprotov6.ValidateDataResourceConfigResponse{}, nil
}

// ReadDataSource implements tfprotov6.DataSourceServer.
func (s Server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	var e exchange
	source := s.DataSources[req.TypeName]
	value := e.decode(req.Config, source.ObjectType())
	if !e.Failed() {
		value, e.List = source.Look(ctx, value)
	}
	resp := &tfprotov6.ReadDataSourceResponse{State: e.encode(value)}
	resp.Diagnostics = e.diagnostics()
	return resp, nil
}
