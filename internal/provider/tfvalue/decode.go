package tfvalue

import (
	"math/big"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Decode returns a Terraform value as a T, whose type it must match. A struct
// may name only some of an object's attributes. Null is the zero value, and
// null elements of a collection are left out. An unknown value makes the
// nearest enclosing maybe.Of unknown.
func Decode[T any](value tftypes.Value) T {
	var decoded T
	shapeOf(reflect.TypeFor[T]()).decode(value, reflect.ValueOf(&decoded).Elem())
	return decoded
}

// Attributes returns the members of a known object or map, which the caller
// must not change.
func Attributes(value tftypes.Value) map[string]tftypes.Value {
	return as[map[string]tftypes.Value](value)
}

// as panics on a mismatch, which only a struct that disagrees with its schema can cause.
func as[T any](value tftypes.Value) (native T) {
	if err := value.As(&native); err != nil {
		panic(err)
	}
	return native
}

func number(value tftypes.Value) float64 {
	exact := as[big.Float](value)
	nearest, _ := exact.Float64()
	return nearest
}

// decode reports whether the value was known.
func (s *shape) decode(value tftypes.Value, into reflect.Value) bool {
	switch kind := into.Kind(); {
	case s.isMaybe:
		if !s.element.decode(value, into.Field(maybeValue)) {
			into.SetZero()
			into.Field(maybeUnknown).SetBool(true)
		}
	case !value.IsKnown():
		return false
	case value.IsNull():
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return s.element.decode(value, into.Elem())
	case kind == reflect.Map:
		return s.decodeMap(Attributes(value), into)
	case kind == reflect.Slice:
		return s.decodeSlice(as[[]tftypes.Value](value), into)
	case kind == reflect.Struct:
		attributes := Attributes(value)
		for _, f := range s.fields {
			if !f.shape.decode(attributes[f.name], into.FieldByIndex(f.index)) {
				return false
			}
		}
	case kind == reflect.String:
		into.SetString(as[string](value))
	case kind == reflect.Bool:
		into.SetBool(as[bool](value))
	case kind == reflect.Int:
		into.SetInt(int64(number(value)))
	default:
		into.SetFloat(number(value))
	}
	return true
}

func (s *shape) decodeMap(elements map[string]tftypes.Value, into reflect.Value) bool {
	into.Set(reflect.MakeMapWithSize(into.Type(), len(elements)))
	key, decoded := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	for name, element := range elements {
		if element.IsNull() {
			continue
		}
		if decoded.SetZero(); !s.element.decode(element, decoded) {
			return false
		}
		key.SetString(name)
		into.SetMapIndex(key, decoded)
	}
	return true
}

func (s *shape) decodeSlice(elements []tftypes.Value, into reflect.Value) bool {
	into.Set(reflect.MakeSlice(into.Type(), 0, len(elements)))
	for _, element := range elements {
		if element.IsNull() {
			continue
		}
		if into.SetLen(into.Len() + 1); !s.element.decode(element, into.Index(into.Len()-1)) {
			return false
		}
	}
	return true
}
