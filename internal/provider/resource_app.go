package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

func newAppResource(c *connection) *claimResource {
	return newClaimResource(c, appSchema(), claimKind{kind: ledger.App, parse: parseOwner(topology.ParseApp)})
}

func appSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A workload's port mappings and health checks. Its host ports are known in the plan.",
		Attributes: map[string]schema.Attribute{
			"name": ownerNameArgument("app"),

			"pool": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The pool that host ports come from. Changing it is an update, which keeps each number that the new pool can give. " +
					"Without one, every host port must be a fixed number, and nothing is recorded.",
			},
			"network": keywordArgument(string(topology.Bridge),
				"`bridge` maps host ports to container ports; `host` shares the host's ports; `container` gives the app its own address (CNI, an overlay, a Kubernetes pod)."),
			"ports": schema.MapAttribute{
				Optional:            true,
				ElementType:         entriesType,
				MarkdownDescription: "Port name to `{ container_port, host_port, size, max_size, protocol, bind, sidecar, align, follows, offset, role }`.",
			},
			"checks": schema.MapAttribute{
				Optional:            true,
				ElementType:         entriesType,
				MarkdownDescription: "Check name to `{ port, type, path, expose }`.",
			},
			"roles":  rolesArgument,
			"labels": labelsArgument,
			"addresses": schema.ListAttribute{
				Optional:            true,
				ElementType:         types.StringType,
				MarkdownDescription: "Where the app runs, as IP addresses or host names: its hosts, or its own addresses on a `container` network.",
			},

			"id": ownerIDAttribute,
			"host_ports": schema.MapAttribute{
				Computed:            true,
				ElementType:         types.Int64Type,
				MarkdownDescription: "Port name to host port. Private ports are left out.",
			},
			"container_ports": schema.MapAttribute{
				Computed:            true,
				ElementType:         types.Int64Type,
				MarkdownDescription: "Port name to the port that the app listens on.",
			},
			"mappings": schema.MapAttribute{
				Computed:    true,
				ElementType: tfvalue.TypeOf[topology.Mapping](),
				MarkdownDescription: "Port name to its whole mapping. `host_port` is null for a private port. " +
					"`role` is the pool role that the host port had when it was given.",
			},
			"probes": schema.MapAttribute{
				Computed:            true,
				ElementType:         tfvalue.TypeOf[topology.Probe](),
				MarkdownDescription: "Check name to its probe. `port` is where to probe from outside, and `local_port` the port that is reached inside.",
			},
			"env": schema.MapAttribute{
				Computed:            true,
				ElementType:         types.Int64Type,
				MarkdownDescription: "Environment variables: for a port `http`, `PORT_HTTP` is the container port and `HOST_PORT_HTTP` the host port.",
			},
		},
	}
}
