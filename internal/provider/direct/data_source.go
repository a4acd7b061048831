package direct

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// DataSource looks up what a configuration names.
type DataSource interface {
	DirectSchema() *Schema
	Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List)
}

// ValidateDataResourceConfig implements tfprotov6.DataSourceServer. It checks
// only what the schema declares, since the rest needs the ledger.
func (s *Server) ValidateDataResourceConfig(_ context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	c := call{schema: s.DataSources[req.TypeName].DirectSchema()}
	c.checkNumbers(c.decode(req.Config))
	return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: c.diagnostics()}, nil
}

// ReadDataSource implements tfprotov6.DataSourceServer.
func (s *Server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	source := s.DataSources[req.TypeName]
	c := call{schema: source.DirectSchema()}
	if deferred := s.deferral(req.TypeName, req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed); deferred != nil {
		return &tfprotov6.ReadDataSourceResponse{State: c.unknown(), Deferred: deferred}, nil
	}
	value := c.decode(req.Config)
	if !c.failed() {
		value, c.problems = source.Look(ctx, value)
	}
	state := c.encode(value)
	return &tfprotov6.ReadDataSourceResponse{State: state, Diagnostics: c.diagnostics()}, nil
}
