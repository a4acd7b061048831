package tfvalue

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// Strings reads a value of any type as Terraform would convert it to a list of
// strings, and reports whether it could. Null elements are left out.
func Strings(value tftypes.Value) (list maybe.Of[[]maybe.String], ok bool) {
	if !value.IsKnown() {
		return maybe.Unknown[[]maybe.String](), true
	}
	var elements []tftypes.Value
	if err := value.As(&elements); err != nil {
		return list, false
	}
	for _, element := range elements {
		switch text, isText := primitiveText(element); {
		case element.IsNull():
		case !element.IsKnown():
			list.Value = append(list.Value, maybe.Unknown[string]())
		case isText:
			list.Value = append(list.Value, maybe.Known(text))
		default:
			return list, false
		}
	}
	return list, true
}

// primitiveText returns a known string, number or bool as Terraform would convert it to text.
func primitiveText(value tftypes.Value) (text string, ok bool) {
	switch kind := value.Type(); {
	case value.IsNull() || !value.IsKnown():
	case kind.Is(tftypes.String):
		return as[string](value), true
	case kind.Is(tftypes.Number):
		return numberText(Number(value)), true
	case kind.Is(tftypes.Bool):
		return strconv.FormatBool(as[bool](value)), true
	}
	return "", false
}
