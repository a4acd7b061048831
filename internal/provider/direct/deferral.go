package direct

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// deferral returns nil unless a call about a type is to be put off.
func (s *Server) deferral(typeName string, clientAllows bool) *tfprotov6.Deferred {
	if !clientAllows || s.Defer == nil || !s.Defer(typeName) {
		return nil
	}
	return &tfprotov6.Deferred{Reason: tfprotov6.DeferredReasonProviderConfigUnknown}
}

// unknown returns the state of a deferred call.
func (c *call) unknown() *tfprotov6.DynamicValue {
	return c.encode(tftypes.NewValue(c.schema.objectType, tftypes.UnknownValue))
}

// ImportResourceState implements tfprotov6.ResourceServer. The framework serves
// each import that is not deferred.
func (s *Server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	deferred := s.deferral(req.TypeName, req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed)
	if deferred == nil {
		return s.Framework.ImportResourceState(ctx, req)
	}
	c := call{schema: s.Resources[req.TypeName].DirectSchema()}
	imported := &tfprotov6.ImportedResource{TypeName: req.TypeName, State: c.unknown()}
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{imported}, Deferred: deferred}, nil
}
