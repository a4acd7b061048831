// Package tfvalue converts between Terraform values and plain Go values, so
// that the rules need not import Terraform. It stands in for the framework's
// reflection, which needs the framework's types for unknown values and is slow
// on large collections.
//
// Structs are objects, with attributes named by their json tags. Maps are
// maps, and slices are lists or sets. An int is an Int64 and a float64 is a
// Number. Nil is null, and so is a zero value tagged omitzero. A maybe.Of may
// be unknown.
package tfvalue

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
)

// TypeOf returns the framework type of T.
func TypeOf[T any]() attr.Type { return shapeOf(reflect.TypeFor[T]()).attrType }

// AttributeTypesOf returns the attribute types of a struct.
func AttributeTypesOf[T any]() map[string]attr.Type { return TypeOf[T]().(types.ObjectType).AttrTypes }

// shape is what conversion needs to know of a Go type.
type shape struct {
	attrType  attr.Type
	tfType    tftypes.Type
	isMaybe   bool
	isPointer bool
	// element is the shape inside a maybe, a pointer, a map or a slice.
	element *shape
	fields  []field
}

type field struct {
	name     string
	index    []int
	omitZero bool
	shape    *shape
}

// The fields of a maybe.Of.
const (
	maybeValue = iota
	maybeUnknown
)

var shapes sync.Map

func shapeOf(goType reflect.Type) *shape {
	known, cached := shapes.Load(goType)
	if cached {
		return known.(*shape)
	}
	s := &shape{isMaybe: goType.PkgPath() == reflect.TypeFor[maybe.Int]().PkgPath()}
	switch kind := goType.Kind(); {
	case s.isMaybe:
		s.element = shapeOf(goType.Field(maybeValue).Type)
		s.attrType = s.element.attrType
	case kind == reflect.Pointer:
		s.isPointer = true
		s.element = shapeOf(goType.Elem())
		s.attrType = s.element.attrType
	case kind == reflect.Map:
		s.element = shapeOf(goType.Elem())
		s.attrType = types.MapType{ElemType: s.element.attrType}
	case kind == reflect.Slice:
		s.element = shapeOf(goType.Elem())
		s.attrType = types.ListType{ElemType: s.element.attrType}
	case kind == reflect.Struct:
		s.fields, s.attrType = fieldsOf(goType)
	case kind == reflect.String:
		s.attrType = types.StringType
	case kind == reflect.Bool:
		s.attrType = types.BoolType
	case kind == reflect.Int:
		s.attrType = types.Int64Type
	case kind == reflect.Float64:
		s.attrType = types.NumberType
	default:
		panic("tfvalue: no Terraform type for " + goType.String())
	}
	s.tfType = s.attrType.TerraformType(context.Background())
	shapes.Store(goType, s)
	return s
}

func fieldsOf(goType reflect.Type) ([]field, attr.Type) {
	var fields []field
	attrTypes := map[string]attr.Type{}
	for _, f := range reflect.VisibleFields(goType) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		s := shapeOf(f.Type)
		fields = append(fields, field{name: name, index: f.Index, omitZero: options == "omitzero", shape: s})
		attrTypes[name] = s.attrType
	}
	return fields, types.ObjectType{AttrTypes: attrTypes}
}
