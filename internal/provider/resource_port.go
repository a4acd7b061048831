package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

func newPortResource(c *connection) *claimResource {
	return newClaimResource(c, portSchema(), claimKind{kind: ledger.PortKind, parse: parseOwner(topology.ParsePort)})
}

// portSchema has no id and no labels: Terraform rewrites the whole state after
// each resource, so the time of a large apply grows with every attribute.
func portSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One port from a pool, known in the plan. It takes its number on every address and protocol.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "Unique among the pool's `portplan_port` resources: letters, digits and `._-/`. A rename keeps the number.",
			},
			"pool": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "The pool that the number comes from. Changing it is an update, which keeps the number if the new pool can give it.",
			},
			"port": schema.Int64Attribute{
				Optional:            true,
				Computed:            true,
				MarkdownDescription: "The number. Set it to pin one, or to move to another. Dropping the pin keeps the number.",
			},
			"role": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The pool role that a new number comes from. Omitted or empty is `\"*\"`. Changing it moves nothing.",
			},
		},
	}
}
