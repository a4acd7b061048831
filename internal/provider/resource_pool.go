package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

func newPoolResource(c *connection) *claimResource {
	return newClaimResource(c, poolSchema(), claimKind{kind: ledger.Pool, parse: parsePool})
}

func poolSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A scope in which each port number has one owner: a host, a cluster or a load balancer.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "Unique in the store: letters, digits and `._-`. Changing it is an update: apps and services that refer to it follow, and keep their ports.",
			},
			"ports": rangesArgument,

			"static": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "Range text for the pool's ports that go only to those who ask by number.",
			},
			"exclude": excludeArgument,
			"roles": schema.MapAttribute{
				Optional:            true,
				ElementType:         types.StringType,
				MarkdownDescription: "Role name to range text. Those ports go only to apps and services that list the role. The rest of the pool has role `*`.",
			},
			"strategy": strategyArgument,
			"unique_per": stringsArgument("What tells two uses of one number apart. With `address`, apps whose `addresses` have none in common may share a number. " +
				"With `protocol`, so may ports with no protocol in common. By default each number has one owner."),
			"protocols":       stringsArgument("What the pool's ports may carry: any of `tcp`, `udp` and `sctp`. Omitted or empty allows all."),
			"required_labels": stringsArgument("The label keys that each app and service in the pool must have."),
			"teams":           teamsArgument(),

			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The pool's name."},
			"capacity": schema.Int64Attribute{
				Computed:            true,
				MarkdownDescription: "How many ports the pool has, less those excluded.",
			},
		},
	}
}

func teamsArgument() schema.MapNestedAttribute {
	return schema.MapNestedAttribute{
		Optional:            true,
		MarkdownDescription: "Team name to its workspaces, what is theirs alone, and their quotas. A workspace in no team has no quota.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"workspaces": schema.ListAttribute{
				Required:            true,
				ElementType:         types.StringType,
				MarkdownDescription: "Patterns for the names of its workspaces, in which `*` is any text. A workspace is in the team with the longest pattern that matches it, and a tie is refused.",
			},

			"roles": stringsArgument("Roles that are only for the teams that list them, pins inside them too. `*` is the role of the ports that have no other."),
			"names": stringsArgument("Patterns for the names of apps, services and ports that are only for the teams that list them."),
			"max_ports": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "How many numbers its workspaces may claim together. A number counts once for each owner that has it.",
			},
			"max_ports_per_workspace": schema.Int64Attribute{Optional: true, MarkdownDescription: "How many numbers each of its workspaces may claim."},
		}},
	}
}

func stringsArgument(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

type poolOutputs struct {
	ID       maybe.String `json:"id"`
	Capacity maybe.Int    `json:"capacity"`
}

func parsePool(config tftypes.Value) (parsedConfig, problem.List) {
	var problems problem.List
	name := tfvalue.Decode[header](config).Name
	input.Name(&problems, problem.Path{"name"}, name)

	outputs := poolOutputs{ID: name, Capacity: maybe.Unknown[int]()}
	definition := tfvalue.Decode[maybe.Of[*allocator.Definition]](config)
	var pool *allocator.Pool
	if !definition.Unknown {
		var more problem.List
		pool, more = allocator.NewPool("the pool", *definition.Value)
		problems.Add(more)
	}
	if pool != nil {
		outputs.Capacity = maybe.Known(pool.Usable().Len())
	}
	rules := parsePolicy(&problems, config, pool)
	return parsedConfig{definition: definition, policy: rules, outputs: func(allocator.Result) (any, problem.List) { return outputs, nil }}, problems
}

// parsePolicy returns nil for a pool that sets no rules. The pool is nil if it is unknown or wrong.
func parsePolicy(problems *problem.List, config tftypes.Value, pool *allocator.Pool) maybe.Of[*policy.Definition] {
	definition := tfvalue.Decode[maybe.Of[policy.Definition]](config)
	if definition.Unknown || definition.Value.Empty() {
		return maybe.Of[*policy.Definition]{Unknown: definition.Unknown}
	}
	_, more := policy.New(definition.Value, pool)
	problems.Add(more)
	return maybe.Known(&definition.Value)
}
