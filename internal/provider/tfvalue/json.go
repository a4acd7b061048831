package tfvalue

import (
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ToJSON writes a wholly known value, with sorted keys and without null attributes.
func ToJSON(value tftypes.Value) []byte {
	text, err := json.Marshal(plain(value))
	if err != nil {
		panic(err) // plain returns nothing that JSON cannot hold.
	}
	return text
}

func plain(value tftypes.Value) any {
	if value.IsNull() {
		return nil
	}
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		_, isMap := value.Type().(tftypes.Map)
		members := map[string]any{}
		for name, member := range Attributes(value) {
			if isMap || !member.IsNull() {
				members[name] = plain(member)
			}
		}
		return members
	case tftypes.List:
		elements := []any{}
		for _, element := range as[[]tftypes.Value](value) {
			elements = append(elements, plain(element))
		}
		return elements
	}
	return primitive(value)
}

func primitive(value tftypes.Value) any {
	switch {
	case value.Type().Is(tftypes.String):
		return as[string](value)
	case value.Type().Is(tftypes.Bool):
		return as[bool](value)
	}
	return number(value)
}

// FromJSON reads a value of a type. Missing attributes are null and extra ones
// are ignored, so that other releases' records open. It parses the text once,
// where tftypes.ValueFromJSON does so at each level of nesting.
func FromJSON(text []byte, want tftypes.Type) (tftypes.Value, error) {
	var parsed any
	if err := json.Unmarshal(text, &parsed); err != nil {
		return tftypes.Value{}, err
	}
	return typed(parsed, want)
}

func typed(parsed any, want tftypes.Type) (value tftypes.Value, err error) {
	members, isObject := parsed.(map[string]any)
	elements, isArray := parsed.([]any)
	switch want := want.(type) {
	case tftypes.Object:
		if isObject {
			values := make(map[string]tftypes.Value, len(want.AttributeTypes))
			for name, memberType := range want.AttributeTypes {
				if values[name], err = typed(members[name], memberType); err != nil {
					return value, fmt.Errorf("%s: %w", name, err)
				}
			}
			return tftypes.NewValue(want, values), nil
		}
	case tftypes.Map:
		if isObject {
			values := make(map[string]tftypes.Value, len(members))
			for name, member := range members {
				if values[name], err = typed(member, want.ElementType); err != nil {
					return value, fmt.Errorf("%s: %w", name, err)
				}
			}
			return tftypes.NewValue(want, values), nil
		}
	case tftypes.List:
		if isArray {
			values := make([]tftypes.Value, len(elements))
			for i, element := range elements {
				if values[i], err = typed(element, want.ElementType); err != nil {
					return value, err
				}
			}
			return tftypes.NewValue(want, values), nil
		}
	}
	if isObject && want.Is(tftypes.DynamicPseudoType) {
		return typedByLabel(members)
	}
	if err := tftypes.ValidateValue(want, parsed); err != nil {
		return value, err
	}
	return tftypes.NewValue(want, parsed), nil
}

// typedByLabel reads a dynamic value, which state stores beside its type.
func typedByLabel(labelled map[string]any) (tftypes.Value, error) {
	text, err := json.Marshal(labelled)
	if err != nil {
		return tftypes.Value{}, err
	}
	return (&tfprotov6.RawState{JSON: text}).Unmarshal(tftypes.DynamicPseudoType)
}
