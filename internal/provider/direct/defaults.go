package direct

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// withDefaults returns a configuration with the schema's defaults filled in.
func (c *call) withDefaults(ctx context.Context, framework Framework, typeName string, config tftypes.Value) tftypes.Value {
	if c.failed() || config.IsNull() {
		return config
	}
	attributes := maps.Clone(tfvalue.Attributes(config))
	for name, value := range c.defaults(ctx, framework, typeName) {
		if attributes[name].IsNull() {
			attributes[name] = value
		}
	}
	return tftypes.NewValue(c.schema.objectType, attributes)
}

// defaults asks the framework, the first time, what it would plan for an empty configuration.
func (c *call) defaults(ctx context.Context, framework Framework, typeName string) map[string]tftypes.Value {
	cache := &c.schema.defaults
	cache.Lock()
	defer cache.Unlock()
	if len(cache.values) == len(c.schema.defaulted) {
		return cache.values
	}
	nulls := map[string]tftypes.Value{}
	for name, attributeType := range c.schema.objectType.(tftypes.Object).AttributeTypes {
		nulls[name] = tftypes.NewValue(attributeType, nil)
	}
	empty := c.encode(tftypes.NewValue(c.schema.objectType, nulls))
	resp, err := framework.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: typeName, Config: empty, ProposedNewState: empty})
	if err == nil && len(resp.Diagnostics) > 0 {
		err = errors.New(resp.Diagnostics[0].Detail)
	}
	if err != nil {
		c.problems.Errorf(nil, "Plan failed", "The defaults of %s cannot be read: %v.", typeName, err)
		return nil
	}
	planned := tfvalue.Attributes(c.decode(resp.PlannedState))
	cache.values = map[string]tftypes.Value{}
	for _, name := range c.schema.defaulted {
		cache.values[name] = planned[name]
	}
	return cache.values
}

// Defaulted names the attributes that have a default.
func (s *Schema) Defaulted() []string { return s.defaulted }
