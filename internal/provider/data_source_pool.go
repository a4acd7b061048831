package provider

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

type poolDataSource struct {
	dataSourceDeclaration
	resource *claimResource
}

// poolUsage is the attributes that the data source adds to the resource's, or extends.
type poolUsage struct {
	Used        int                  `json:"used"`
	Free        int                  `json:"free"`
	Available   int                  `json:"available"`
	Allocations []allocation         `json:"allocations"`
	Teams       map[string]teamUsage `json:"teams"`
}

type teamUsage struct {
	policy.Team
	Used            int            `json:"used"`
	UsedByWorkspace map[string]int `json:"used_by_workspace"`
}

type allocation struct {
	Port      int      `json:"port"`
	Size      int      `json:"size"`
	Protocol  string   `json:"protocol,omitzero"`
	Addresses []string `json:"addresses"`
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	PortName  string   `json:"port_name,omitzero"`
	Workspace string   `json:"workspace,omitzero"`
	Since     string   `json:"since,omitzero"`
}

func newPoolDataSource(r *claimResource) poolDataSource {
	attributes := r.readOnlyAttributes()
	maps.Copy(attributes, map[string]schema.Attribute{
		"used": schema.Int64Attribute{Computed: true, MarkdownDescription: "How many numbers are claimed, on any address and protocol."},
		"free": schema.Int64Attribute{Computed: true, MarkdownDescription: "How many numbers are neither claimed nor excluded."},
		"available": schema.Int64Attribute{
			Computed:            true,
			MarkdownDescription: "How many numbers an automatic pick could still get on every address: the free ones that are not static, in any role.",
		},
		"allocations": schema.ListAttribute{
			Computed:    true,
			ElementType: tfvalue.TypeOf[allocation](),
			MarkdownDescription: "Every claimed port or block, by port. `kind` is `app`, `service` or `port`. " +
				"`port_name` is null for a spare number inside a contiguous range. `addresses` is empty for an owner that takes every address. " +
				"`workspace` is where the owner was last applied from, and `since` when it got the port, in RFC 3339. Either is null if the ledger does not know.",
		},
		"teams": schema.MapAttribute{
			Computed:            true,
			ElementType:         tfvalue.TypeOf[teamUsage](),
			MarkdownDescription: "Each team as the resource has it, with `used`, the numbers that count towards its `max_ports`, and `used_by_workspace`.",
		},
	})
	return poolDataSource{resource: r, dataSourceDeclaration: declareDataSource(string(r.kind), schema.Schema{
		MarkdownDescription: "Reads a pool's definition, and who has which of its ports.",
		Attributes:          attributes,
	})}
}

// Look leaves null whatever a repair has not restored yet.
func (d poolDataSource) Look(ctx context.Context, config tftypes.Value) (tftypes.Value, problem.List) {
	var problems problem.List
	name := d.resource.header(config).Name
	input.Name(&problems, problem.Path{"name"}, name)
	if !d.resource.ready(&problems) {
		return config, problems
	}
	view, problems := d.resource.run.View(ctx, name.Value)
	attributes := maps.Clone(tfvalue.Attributes(config))
	if view.Claim != nil {
		maps.Copy(attributes, tfvalue.Attributes(d.resource.object(&problems, view.Claim, view.Claim.Token)))
		attributes["teams"] = tfvalue.Attributes(config)["teams"] // The resource's is of another type.
	}
	if view.Whole {
		maps.Copy(attributes, tfvalue.Attributes(tfvalue.Encode(usageOf(view))))
	}
	return tftypes.NewValue(d.objectType, attributes), problems
}

func usageOf(view ledger.View) poolUsage {
	usage := poolUsage{
		Used: view.Usage.Claimed.Len(), Free: view.Usage.Free.Len(), Available: view.Usage.Available.Len(),
		Allocations: make([]allocation, len(view.Allocations)), Teams: map[string]teamUsage{},
	}
	if view.Claim != nil {
		for _, team := range topology.TeamUse(view.Claim.Policy, view.Allocations) {
			usage.Teams[team.Name] = teamUsage{team.Team, team.Used, team.ByWorkspace}
		}
	}
	for i, a := range view.Allocations {
		usage.Allocations[i] = allocation{
			Port: a.Start, Size: a.Size, Protocol: a.Protocols.String(), Addresses: append([]string{}, a.Claim.Addresses...),
			Kind: string(a.Claim.Kind), Name: a.Claim.Name, PortName: a.Name, Workspace: a.Claim.Workspace,
		}
		if !a.Since.IsZero() {
			usage.Allocations[i].Since = a.Since.Format(time.RFC3339)
		}
	}
	return usage
}
