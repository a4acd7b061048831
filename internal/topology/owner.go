package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// OwnerConfig is the arguments that apps and services share.
type OwnerConfig struct {
	Name  maybe.String       `json:"name"`
	Pool  maybe.Of[*string]  `json:"pool"`
	Roles maybe.Of[[]string] `json:"roles"`
}

func (c OwnerConfig) check(problems *problem.List) {
	input.NestedName(problems, problem.Path{"name"}, c.Name)
	if c.Pool.Value != nil {
		input.Name(problems, problem.Path{"pool"}, maybe.Known(*c.Pool.Value))
	}
}

// poolless reports whether the owner is known to have no pool.
func (c OwnerConfig) poolless() bool { return maybe.Is(c.Pool, nil) }

func (c OwnerConfig) id() maybe.String {
	id := c.Name.Value
	if c.Pool.Value != nil {
		id = *c.Pool.Value + "/" + id
	}
	return maybe.UnknownIf(c.Name.Unknown || c.Pool.Unknown, id)
}

func (c OwnerConfig) request(kind string) allocator.Request {
	return allocator.Request{
		Seed:          kind + "/" + c.Name.Value,
		FollowRenames: true,
		Roles:         c.Roles.Value,
		Undecided:     c.Name.Unknown || c.Roles.Unknown,
	}
}
