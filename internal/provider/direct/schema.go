package direct

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Schema is what Server needs to know of a resource's or data source's schema.
type Schema struct {
	objectType   tftypes.Type
	wholeNumbers *wholeNumbers
	// upgraders[v] upgrades from version v, so there are as many as the schema's version.
	upgraders []Upgrader

	// defaulted names the attributes that have a default.
	defaulted []string

	defaults struct {
		sync.Mutex
		values map[string]tftypes.Value
	}
}

// NewSchema reads a resource's schema, which needs one upgrader for each
// earlier version, oldest first. It panics, naming the cause, if Server could
// not do what the schema declares.
func NewSchema(declared schema.Schema, upgraders ...Upgrader) *Schema {
	if int64(len(upgraders)) != declared.Version {
		panic(fmt.Sprintf("direct: a schema at Version %d needs as many upgraders, and has %d", declared.Version, len(upgraders)))
	}
	s := readSchema(declared, declared.Type())
	s.upgraders = upgraders
	return s
}

// NewDataSourceSchema is NewSchema for a data source.
func NewDataSourceSchema(declared datasourceschema.Schema) *Schema {
	return readSchema(declared, declared.Type())
}

// readSchema uses reflection because the framework has a struct for each kind
// of attribute in each kind of schema, and keeps their common interfaces private.
func readSchema(declared any, objectType attr.Type) *Schema {
	s := &Schema{objectType: objectType.TerraformType(context.Background()), wholeNumbers: findWholeNumbers(objectType)}
	for name, field := range fieldsSet(reflect.ValueOf(declared)) {
		switch name {
		case "Description", "MarkdownDescription", "Version":
		case "Attributes":
			for name, attribute := range field.Seq2() {
				s.readAttribute(name.String(), attribute.Elem(), false)
			}
		default:
			panic("direct: a schema's " + name + " is not supported")
		}
	}
	return s
}

// readAttribute reads the top-level attribute called name, or a part of it. A
// field that a later framework adds is refused until it is listed here.
func (s *Schema) readAttribute(name string, attribute reflect.Value, nested bool) {
	if typed, hasType := attribute.Interface().(interface{ GetType() attr.Type }); hasType && needsValidation(typed.GetType()) {
		panic(fmt.Sprintf("direct: the type %s, in attribute %q, is not supported: use Int64 or Number", typed.GetType(), name))
	}
	for fieldName, field := range fieldsSet(attribute) {
		switch fieldName {
		case "Required", "Optional", "Computed", "Sensitive", "Description", "MarkdownDescription", "ElementType", "AttributeTypes":
		case "Default":
			if nested {
				panic(fmt.Sprintf("direct: a nested Default, in attribute %q, is not supported", name))
			}
			s.defaulted = append(s.defaulted, name)
		case "NestedObject":
			s.readAttribute(name, field, true)
		case "Attributes":
			for _, member := range field.Seq2() {
				s.readAttribute(name, member.Elem(), true)
			}
		default:
			panic(fmt.Sprintf("direct: %s, in attribute %q, is not supported", fieldName, name))
		}
	}
}

// fieldsSet returns the fields of a struct that are not zero, by name.
func fieldsSet(value reflect.Value) map[string]reflect.Value {
	set := map[string]reflect.Value{}
	for field, member := range value.Fields() {
		if !member.IsZero() {
			set[field.Name] = member
		}
	}
	return set
}

// needsValidation reports whether a type refuses some values that Terraform
// accepts, as an Int32 does. Server checks an Int64 itself.
func needsValidation(t attr.Type) bool {
	switch t := t.(type) {
	case attr.TypeWithElementType:
		return needsValidation(t.ElementType())
	case attr.TypeWithAttributeTypes:
		for _, attributeType := range t.AttributeTypes() {
			if needsValidation(attributeType) {
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc([]attr.Type{types.StringType, types.BoolType, types.NumberType, types.Int64Type, types.DynamicType}, t.Equal)
}
