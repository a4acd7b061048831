package tfvalue

import (
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Encode returns a Go value as a Terraform value.
func Encode(value any) tftypes.Value {
	return shapeOf(reflect.TypeOf(value)).encode(reflect.ValueOf(value))
}

// With returns an object with some attributes replaced by the fields of structs.
func With(object tftypes.Value, structs ...any) tftypes.Value {
	attributes := maps.Clone(Attributes(object))
	for _, value := range structs {
		shapeOf(reflect.TypeOf(value)).encodeFields(reflect.ValueOf(value), attributes)
	}
	return tftypes.NewValue(object.Type(), attributes)
}

// WithEmptyCollections returns an object with each of its maps and lists empty.
func WithEmptyCollections(object tftypes.Value) tftypes.Value {
	attributes := maps.Clone(Attributes(object))
	for name, attribute := range attributes {
		switch attribute.Type().(type) {
		case tftypes.Map:
			attributes[name] = tftypes.NewValue(attribute.Type(), map[string]tftypes.Value{})
		case tftypes.List:
			attributes[name] = tftypes.NewValue(attribute.Type(), []tftypes.Value{})
		}
	}
	return tftypes.NewValue(object.Type(), attributes)
}

func (s *shape) encode(value reflect.Value) tftypes.Value {
	kind := value.Kind()
	switch {
	case s.isMaybe && value.Field(maybeUnknown).Bool():
		return tftypes.NewValue(s.tfType, tftypes.UnknownValue)
	case s.isMaybe:
		return s.element.encode(value.Field(maybeValue))
	case s.element != nil && value.IsNil():
		return tftypes.NewValue(s.tfType, nil)
	case kind == reflect.Pointer:
		return s.element.encode(value.Elem())
	case kind == reflect.Map:
		elements := make(map[string]tftypes.Value, value.Len())
		for entry := value.MapRange(); entry.Next(); {
			elements[entry.Key().String()] = s.element.encode(entry.Value())
		}
		return tftypes.NewValue(s.tfType, elements)
	case kind == reflect.Slice:
		elements := make([]tftypes.Value, value.Len())
		for i := range elements {
			elements[i] = s.element.encode(value.Index(i))
		}
		return tftypes.NewValue(s.tfType, elements)
	case kind == reflect.Struct:
		attributes := make(map[string]tftypes.Value, len(s.fields))
		s.encodeFields(value, attributes)
		return tftypes.NewValue(s.tfType, attributes)
	case kind == reflect.String:
		return tftypes.NewValue(s.tfType, value.String())
	}
	return tftypes.NewValue(s.tfType, value.Interface())
}

func (s *shape) encodeFields(value reflect.Value, into map[string]tftypes.Value) {
	for _, f := range s.fields {
		if member := value.FieldByIndex(f.index); f.omitZero && member.IsZero() {
			into[f.name] = tftypes.NewValue(f.shape.tfType, nil)
		} else {
			into[f.name] = f.shape.encode(member)
		}
	}
}
