package tfvalue

import (
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// Strings reads a value of any type as Terraform would convert it to a list of
// strings, and reports whether it could. Null elements are left out.
func Strings(value tftypes.Value) (list maybe.Of[[]maybe.String], ok bool) {
	var elements []tftypes.Value
	if !value.IsKnown() {
		return maybe.Unknown[[]maybe.String](), true
	}
	if value.As(&elements) != nil {
		return list, false
	}
	for _, element := range elements {
		switch kind := element.Type(); {
		case element.IsNull():
		case !element.IsKnown():
			list.Value = append(list.Value, maybe.Unknown[string]())
		case kind.Is(tftypes.Number):
			exact := as[big.Float](element)
			list.Value = append(list.Value, maybe.Known(exact.Text('f', -1)))
		case kind.Is(tftypes.String), kind.Is(tftypes.Bool):
			list.Value = append(list.Value, maybe.Known(fmt.Sprint(primitive(element))))
		default:
			return list, false
		}
	}
	return list, true
}
