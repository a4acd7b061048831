package tfvalue

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Mismatch is a part of a value that Convert cannot read.
type Mismatch struct {
	Path problem.Path
	// Want is what belongs there, such as "a list".
	Want string
	Null bool
}

// Convert is Decode for a value that no schema has checked. As in Terraform's
// own conversion, maps and objects stand for each other, and so do text and
// numbers. A missing attribute is the zero value. Null is a mismatch, except in
// a field tagged omitzero. T may hold no bool or float64.
func Convert[T any](value tftypes.Value) (T, *Mismatch) {
	s := shapeOf(reflect.TypeFor[T]())
	conformed, mismatch := s.conform(value)
	if mismatch != nil {
		var zero T
		return zero, mismatch
	}
	return Decode[T](conformed), nil
}

// conform returns a value in the shape's own type.
func (s *shape) conform(value tftypes.Value) (tftypes.Value, *Mismatch) {
	if !value.IsKnown() {
		return tftypes.NewValue(s.tfType, tftypes.UnknownValue), nil
	}
	switch s.tfType.(type) {
	case tftypes.Object:
		return conformAs(value, "an object", s.bare().conformObject)
	case tftypes.Map:
		return conformAs(value, "a map", s.bare().conformMap)
	case tftypes.List:
		return conformAs(value, "a list", s.bare().conformList)
	}
	text, isText := primitiveText(value)
	if s.tfType.Is(tftypes.String) {
		if !isText {
			return value, &Mismatch{Want: "text", Null: value.IsNull()}
		}
		return tftypes.NewValue(tftypes.String, text), nil
	}
	whole, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return value, &Mismatch{Want: "a whole number", Null: value.IsNull()}
	}
	return tftypes.NewValue(tftypes.Number, whole), nil
}

// bare returns the shape inside any maybe or pointer.
func (s *shape) bare() *shape {
	for s.isMaybe || s.isPointer {
		s = s.element
	}
	return s
}

// conformAs hands a collection's contents to conform, if it has contents of that kind.
func conformAs[T any](value tftypes.Value, want string, conform func(T) (tftypes.Value, *Mismatch)) (tftypes.Value, *Mismatch) {
	var contents T
	if value.IsNull() || value.As(&contents) != nil {
		return value, &Mismatch{Want: want, Null: value.IsNull()}
	}
	return conform(contents)
}

func (s *shape) conformObject(members map[string]tftypes.Value) (tftypes.Value, *Mismatch) {
	conformed := make(map[string]tftypes.Value, len(s.fields))
	for _, f := range s.fields {
		member, present := members[f.name]
		if !present || f.omitZero && member.IsNull() {
			conformed[f.name] = tftypes.NewValue(f.shape.tfType, nil)
			continue
		}
		member, mismatch := f.shape.conform(member)
		if mismatch != nil {
			return member, mismatch.inside(f.name)
		}
		conformed[f.name] = member
	}
	return tftypes.NewValue(s.tfType, conformed), nil
}

func (s *shape) conformMap(members map[string]tftypes.Value) (tftypes.Value, *Mismatch) {
	conformed := make(map[string]tftypes.Value, len(members))
	// In order, so that the same input always gives the same mismatch.
	for _, key := range slices.Sorted(maps.Keys(members)) {
		member, mismatch := s.element.conform(members[key])
		if mismatch != nil {
			return member, mismatch.inside(key)
		}
		conformed[key] = member
	}
	return tftypes.NewValue(s.tfType, conformed), nil
}

func (s *shape) conformList(elements []tftypes.Value) (tftypes.Value, *Mismatch) {
	conformed := make([]tftypes.Value, len(elements))
	for i, element := range elements {
		element, mismatch := s.element.conform(element)
		if mismatch != nil {
			return element, mismatch.inside(strconv.Itoa(i))
		}
		conformed[i] = element
	}
	return tftypes.NewValue(s.tfType, conformed), nil
}

func (m *Mismatch) inside(key string) *Mismatch {
	m.Path = slices.Insert(m.Path, 0, key)
	return m
}
