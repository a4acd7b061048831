package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

func newServiceResource(c *connection) *claimResource {
	return newClaimResource(c, serviceSchema(), claimKind{kind: ledger.Service, parse: parseOwner(topology.ParseService)})
}

// serviceResource is a service as Terraform manages it.
type serviceResource struct{ *claimResource }

// Validate leaves the apps for the plan to check. Under mock_provider, Terraform
// validates with the real provider but does not plan with it, and the apps'
// attributes are made up.
func (r serviceResource) Validate(config tftypes.Value) problem.List {
	attributes := maps.Clone(tfvalue.Attributes(config))
	if apps := attributes["apps"]; !apps.IsNull() {
		attributes["apps"] = tftypes.NewValue(apps.Type(), tftypes.UnknownValue)
	}
	return r.claimResource.Validate(tftypes.NewValue(r.objectType, attributes))
}

func serviceSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Front ports, and the app ports behind them. Wiring that cannot carry traffic fails in the plan.",
		Attributes: map[string]schema.Attribute{
			"name": ownerNameArgument("service"),

			"pool": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The pool that front ports come from. Changing it is an update, which keeps each number that the new pool can give. " +
					"Without one (a service on its own address), an omitted `port` is the backends' port, and nothing is recorded.",
			},
			"ports": schema.MapAttribute{
				Optional:            true,
				ElementType:         entriesType,
				MarkdownDescription: "Port name to `{ port, size, max_size, target, protocol, align, follows, offset, role }`. Omit it for one port per app port that a balancer can reach.",
			},
			"apps": schema.ListNestedAttribute{
				Optional:            true,
				NestedObject:        appSummaryObject(),
				MarkdownDescription: "Whole `portplan_app` resources or data sources. With none and no selector, the service only reserves ports.",
			},
			"selector": schema.MapAttribute{
				Optional:            true,
				ElementType:         types.StringType,
				MarkdownDescription: "Keeps those of `apps` that carry all these labels.",
			},
			"allow_no_backends": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Lets the selector, or a port's target, reach no app.",
			},
			"contiguous": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Keeps the ports in one unbroken range, for load balancers that take only a range. " +
					"A dropped port's number stays with the service while it lies inside the range.",
			},
			"session_affinity": keywordArgument(topology.AffinityNone, "`client_ip` asks the balancer to keep each client on one backend."),
			"roles":            rolesArgument,
			"labels":           labelsArgument,

			"id": ownerIDAttribute,
			"service_ports": schema.MapAttribute{
				Computed:            true,
				ElementType:         types.Int64Type,
				MarkdownDescription: "Port name to front port.",
			},
			"listeners": schema.MapNestedAttribute{
				Computed:            true,
				NestedObject:        listenerObject(),
				MarkdownDescription: "Port name to all that a load balancer needs.",
			},
			"port_range": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "The ports in use as one range, such as `\"10000-10002\"` or `\"80-80\"`. Null unless the service owns every number in it.",
			},
			"srv_records": schema.ListNestedAttribute{
				Computed:            true,
				NestedObject:        srvRecordObject(),
				MarkdownDescription: "One record for each port and protocol, sorted by name.",
			},
		},
	}
}
