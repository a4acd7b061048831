// Package direct answers the calls that Terraform makes once for each resource
// or data source, and passes all others to the framework.
//
// On each such call the framework walks every value about eight times, and
// keeps the call's context until the process ends: five times the work that the
// provider otherwise has, and most of its memory.
//
// Of what a schema can declare, it supports top-level defaults, the check that
// an Int64 is whole, and a new Version, which takes an Upgrader. The provider
// does not start if a schema has a validator, a plan modifier, a nested default,
// a deprecation, a block, a write-only attribute, or a type that needs a check
// of its own, such as Int32.
//
// The framework's optional methods on a resource, such as ModifyPlan, are never
// called. Resource has a method for each of their jobs.
package direct

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Framework is the framework's server, which declares every schema.
type Framework interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
}

// Server is a provider server. Its maps are keyed by type name, and must have
// every type that the framework declares.
type Server struct {
	Framework
	Resources   map[string]Resource
	DataSources map[string]DataSource
	// Defer, if set, reports whether a type needs a part of the provider's
	// configuration that is unknown. Its reads, plans and imports are then
	// deferred, where the client allows that.
	Defer func(typeName string) bool

	configured atomic.Bool
}

// ConfigureProvider implements tfprotov6.ProviderServer.
func (s *Server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	s.configured.Store(true)
	return s.Framework.ConfigureProvider(ctx, req)
}
