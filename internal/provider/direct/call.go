package direct

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// call converts the values of one call from Terraform, and gathers its diagnostics.
type call struct {
	schema   *Schema
	problems problem.List
}

func (c *call) failed() bool { return c.problems.Failed() }

func (c *call) checkConversion(err error) {
	if err != nil {
		c.problems.Errorf(nil, "Value does not match the schema", "%v. If the state was edited by hand, restore it.", err)
	}
}

func (c *call) decode(wire *tfprotov6.DynamicValue) tftypes.Value {
	value, err := wire.Unmarshal(c.schema.objectType)
	c.checkConversion(err)
	return value
}

// checkNumbers refuses a configuration that has a fraction where its schema has an Int64.
func (c *call) checkNumbers(config tftypes.Value) {
	for _, fault := range c.schema.wholeNumbers.check(config) {
		c.problems.Errorf(fault.at[:1], "Invalid number", "%v. Give a whole number.", fault)
	}
}

// encode returns nil once the call has failed, when value may be incomplete.
func (c *call) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	return c.encodeAs(c.schema.objectType, value)
}

func (c *call) encodeAs(valueType tftypes.Type, value tftypes.Value) *tfprotov6.DynamicValue {
	if c.failed() {
		return nil
	}
	wire, err := tfprotov6.NewDynamicValue(valueType, value)
	c.checkConversion(err)
	return &wire
}

// encodeOrEcho saves encoding a value that is the same as one that Terraform sent.
func (c *call) encodeOrEcho(value, sent tftypes.Value, sentWire *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	if !c.failed() && (isCopy(value, sent) || tfvalue.Same(value, sent)) {
		return sentWire
	}
	return c.encode(value)
}

// isCopy reports whether an object was passed on as it came, without comparing its attributes.
func isCopy(object, original tftypes.Value) bool {
	address := func(v tftypes.Value) uintptr { return reflect.ValueOf(tfvalue.Attributes(v)).Pointer() }
	return !object.IsNull() && !original.IsNull() && address(object) == address(original)
}

// diagnostics must be called last, since encoding can fail.
func (c *call) diagnostics() []*tfprotov6.Diagnostic {
	var diagnostics []*tfprotov6.Diagnostic
	for _, p := range c.problems.Abridged() {
		diagnostic := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: p.Summary, Detail: p.Detail, Attribute: attributePath(p.Path)}
		if p.Warning {
			diagnostic.Severity = tfprotov6.DiagnosticSeverityWarning
		}
		diagnostics = append(diagnostics, diagnostic)
	}
	return diagnostics
}

func attributePath(at problem.Path) *tftypes.AttributePath {
	if len(at) == 0 {
		return nil
	}
	path := tftypes.NewAttributePath().WithAttributeName(at[0])
	for _, key := range at[1:] {
		path = path.WithElementKeyString(key)
	}
	return path
}
