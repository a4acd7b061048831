package tfvalue

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Same reports whether two values of one type are wholly known and equal. It
// makes one pass, where Value.Equal looks up every element from the root twice.
func Same(x, y tftypes.Value) bool {
	if !x.IsKnown() || !y.IsKnown() {
		return false
	}
	if x.IsNull() || y.IsNull() {
		return x.IsNull() == y.IsNull()
	}
	switch x.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return maps.EqualFunc(Attributes(x), Attributes(y), Same)
	case tftypes.List:
		return slices.EqualFunc(as[[]tftypes.Value](x), as[[]tftypes.Value](y), Same)
	}
	return primitive(x) == primitive(y)
}
