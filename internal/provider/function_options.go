package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// functionOptions are the members of the objects that follow a function's other arguments.
type functionOptions struct {
	members map[string]tftypes.Value
	// positions tells which argument gave each.
	positions map[string]int64
}

// mergeOptions merges the arguments from a position on, and a later one wins.
// One that is not an object fails the call with the advice.
func mergeOptions(ctx context.Context, req function.RunRequest, resp *function.RunResponse, first int, advice string) functionOptions {
	options := functionOptions{map[string]tftypes.Value{}, map[string]int64{}}
	arguments, failure := rawArgument(ctx, req, first)
	if failure != nil {
		resp.Error = function.ConcatFuncErrors(resp.Error, failure)
		return options
	}
	for i, given := range tfvalue.Elements(arguments) {
		position := int64(first + i)
		var members map[string]tftypes.Value
		if given.As(&members) != nil {
			resp.Error = function.NewArgumentFuncError(position, advice)
		}
		for name, member := range members {
			options.members[name], options.positions[name] = member, position
		}
	}
	return options
}

// refuse puts an error on the argument that gave an option.
func (o functionOptions) refuse(name, cause string) *function.FuncError {
	return function.NewArgumentFuncError(o.positions[name], cause)
}

// object returns the options as one value.
func (o functionOptions) object() tftypes.Value {
	types := make(map[string]tftypes.Type, len(o.members))
	for name, member := range o.members {
		types[name] = member.Type()
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, o.members)
}
