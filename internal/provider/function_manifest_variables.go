package provider

import (
	"context"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/nomad"
)

// jobVariables are the variables passed to a function.
type jobVariables struct {
	values nomad.Variables
	// positions tells which argument gave each.
	positions map[string]int64
}

func (f manifestFormat) variablesParameter() function.Parameter {
	if !f.hasVariables {
		return nil
	}
	return function.DynamicParameter{
		Name:                "variables",
		MarkdownDescription: "Objects of values for the job's input variables, such as `{ http_port = 8080 }`. A later one wins.",
	}
}

// variables returns the arguments from a position on.
func (f manifestFormat) variables(ctx context.Context, req function.RunRequest, resp *function.RunResponse, first int) jobVariables {
	variables := jobVariables{nomad.Variables{}, map[string]int64{}}
	if !f.hasVariables {
		return variables
	}
	var arguments types.Tuple
	resp.Error = function.ConcatFuncErrors(resp.Error, req.Arguments.GetArgument(ctx, first, &arguments))
	for i, given := range arguments.Elements() {
		position := int64(first + i)
		var members map[string]tftypes.Value
		if raw, err := given.ToTerraformValue(ctx); err != nil || raw.As(&members) != nil {
			resp.Error = function.NewArgumentFuncError(position, "give the variables as an object, such as { http_port = 8080 }")
		}
		for name, member := range members {
			variables.values[name], variables.positions[name] = toCty(member), position
		}
	}
	return variables
}

// blame puts an error on the variable that caused it, or else on the text.
func (v jobVariables) blame(err error) *function.FuncError {
	var position int64
	if unfit, ok := errors.AsType[*nomad.VariableError](err); ok {
		position = v.positions[unfit.Name]
	}
	return function.NewArgumentFuncError(position, err.Error())
}

// toCty returns a known value as HCL would hold it had it been typed out.
func toCty(value tftypes.Value) cty.Value {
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
