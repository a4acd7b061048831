package provider

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// owner is an app, a service or a port: something that needs ports.
type owner[Outputs any] interface {
	Request() allocator.Request
	Outputs(allocator.Result) (Outputs, problem.List)
}

// parseOwner adapts a parser from package topology.
func parseOwner[Config, Outputs any, Owner owner[Outputs]](parse func(Config) (Owner, problem.List)) func(tftypes.Value) (parsedConfig, problem.List) {
	return func(config tftypes.Value) (parsedConfig, problem.List) {
		parsed, problems := parse(tfvalue.Decode[Config](config))
		if problems.Failed() {
			return parsedConfig{}, problems
		}
		return parsedConfig{
			request: parsed.Request(),
			outputs: func(result allocator.Result) (any, problem.List) { return parsed.Outputs(result) },
		}, problems
	}
}
