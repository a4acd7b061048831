package provider

import (
	"context"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/nomad"
)

// manifestOptions are a manifest function's options, as its reader takes them.
type manifestOptions struct {
	functionOptions
	values map[string]cty.Value
}

// readOptions merges the arguments from a position on. If it cannot, it fails the call.
func (f manifestFormat) readOptions(ctx context.Context, req function.RunRequest, resp *function.RunResponse, first int) manifestOptions {
	options := manifestOptions{values: map[string]cty.Value{}}
	if f.options == nil {
		return options
	}
	options.functionOptions = mergeOptions(ctx, req, resp, first, "give the "+f.options.GetName()+" as an object, such as "+f.optionsExample)
	for name, member := range options.members {
		options.values[name] = toCty(member)
	}
	return options
}

// blame puts a reader's error on the argument that caused it.
func (o manifestOptions) blame(err error) *function.FuncError {
	if unfit, ok := errors.AsType[*nomad.VariableError](err); ok {
		return o.refuse(unfit.Name, err.Error())
	}
	if unfit, ok := errors.AsType[*manifest.AllocationError](err); ok {
		return function.NewArgumentFuncError(map[string]int64{"apps": 1, "services": 2}[unfit.Kind], err.Error())
	}
	return function.NewArgumentFuncError(0, err.Error())
}

// toCty returns a known value as HCL would hold it had it been typed out.
func toCty(value tftypes.Value) cty.Value {
	// Each As fills its variable only if the value is of that kind.
	var (
		text     string
		number   big.Float
		truth    bool
		elements []tftypes.Value
		members  map[string]tftypes.Value
	)
	switch {
	case value.IsNull():
	case value.As(&text) == nil:
		return cty.StringVal(text)
	case value.As(&number) == nil:
		return cty.NumberVal(&number)
	case value.As(&truth) == nil:
		return cty.BoolVal(truth)
	case value.As(&elements) == nil:
		tuple := make([]cty.Value, len(elements))
		for i, element := range elements {
			tuple[i] = toCty(element)
		}
		return cty.TupleVal(tuple)
	case value.As(&members) == nil:
		object := make(map[string]cty.Value, len(members))
		for name, member := range members {
			object[name] = toCty(member)
		}
		return cty.ObjectVal(object)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}
