// Package direct answers the calls that Terraform makes once for each resource
// or data source, and passes all others to the framework.
//
// On each such call the framework walks every value about eight times, and
// keeps the call's context until the process ends. That was four fifths of the
// provider's time, and most of its memory.
package direct

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// Framework is the framework's server, which declares every schema.
type Framework interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
}

// Server is a provider server. Its maps are keyed by type name, and must have
// every type that the framework declares.
type Server struct {
	Framework
	Resources   map[string]Resource
	DataSources map[string]DataSource
}

// exchange converts one call's values, and gathers its problems.
type exchange struct {
	problem.List
}

func (e *exchange) check(err error) {
	if err != nil {
		e.Errorf(nil, "Value does not match the schema", "%v. If the state was edited by hand, restore it.", err)
	}
}

func (e *exchange) decode(wire *tfprotov6.DynamicValue, valueType tftypes.Type) tftypes.Value {
	value, err := wire.Unmarshal(valueType)
	e.check(err)
	return value
}

// encode returns nil once the call has failed, when value may be incomplete.
func (e *exchange) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	if e.Failed() {
		return nil
	}
	wire, err := tfprotov6.NewDynamicValue(value.Type(), value)
	e.check(err)
	return &wire
}

// upgrade reads stored JSON. Every schema is at its first version.
func (e *exchange) upgrade(stored *tfprotov6.RawState, valueType tftypes.Type) *tfprotov6.DynamicValue {
	value, err := tfvalue.FromJSON(stored.JSON, valueType)
	e.check(err)
	return e.encode(value)
}

func (e *exchange) diagnostics() []*tfprotov6.Diagnostic {
	var diagnostics []*tfprotov6.Diagnostic
	for _, p := range e.Abridged() {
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
