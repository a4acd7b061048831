package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// argument returns a function's argument as a T. If it cannot, it fails the call.
func argument[T any](ctx context.Context, req function.RunRequest, resp *function.RunResponse, position int) (decoded T) {
	raw, failure := rawArgument(ctx, req, position)
	if failure != nil {
		resp.Error = function.ConcatFuncErrors(resp.Error, failure)
		return decoded
	}
	return tfvalue.Decode[T](raw)
}

func rawArgument(ctx context.Context, req function.RunRequest, position int) (tftypes.Value, *function.FuncError) {
	var value attr.Value
	if failure := req.Arguments.GetArgument(ctx, position, &value); failure != nil {
		return tftypes.Value{}, failure
	}
	raw, err := value.ToTerraformValue(ctx)
	if err != nil {
		return raw, function.NewArgumentFuncError(int64(position), err.Error())
	}
	return raw, nil
}

// respond sets a function's result.
func respond[T any](ctx context.Context, resp *function.RunResponse, result T) {
	resp.Result = function.NewResultData(encodedValue{tfvalue.TypeOf[T]().ValueType(ctx), tfvalue.Encode(result)})
}

// encodedValue hands the framework a result that is ready to send. Converting a
// large one to the framework's types and back would take longer than making it.
type encodedValue struct {
	// Value gives only the type.
	attr.Value
	encoded tftypes.Value
}

func (v encodedValue) ToTerraformValue(context.Context) (tftypes.Value, error) { return v.encoded, nil }

// encodedType takes an argument of any type and leaves it as it came, for the same reason.
type encodedType struct{ basetypes.DynamicType }

func (encodedType) ValueFromTerraform(_ context.Context, value tftypes.Value) (attr.Value, error) {
	return encodedValue{basetypes.NewDynamicNull(), value}, nil
}
