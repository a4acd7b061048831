package topology

import (
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// onlyGrant names the one grant of a portplan_port. Ledgers store it.
const onlyGrant = "port"

// PortConfig is the arguments of a portplan_port: one number, on every address and protocol.
type PortConfig struct {
	Name maybe.String   `json:"name"`
	Pool maybe.String   `json:"pool"`
	Port maybe.Of[*int] `json:"port"`
	Role maybe.String   `json:"role"`
}

// PortOutputs is a port's computed attribute.
type PortOutputs struct {
	Port maybe.Int `json:"port"`
}

// Port is a checked PortConfig.
type Port struct {
	name maybe.String
	// pin is 0 for any number.
	pin  maybe.Int
	role maybe.String
}

// ParsePort checks a port's arguments.
func ParsePort(config PortConfig) (*Port, problem.List) {
	var problems problem.List
	input.NestedName(&problems, problem.Path{"name"}, config.Name)
	input.Name(&problems, problem.Path{"pool"}, config.Pool)
	port := &Port{
		name: config.Name,
		pin:  maybe.UnknownIf(config.Port.Unknown, 0),
		role: maybe.UnknownIf(config.Role.Unknown, strings.TrimSpace(config.Role.Value)),
	}
	checkRole(&problems, problem.Path{"role"}, port.role)
	if pin := config.Port.Value; pin != nil {
		port.pin.Value = *pin
		// 0 cannot mean any number, as it does in an app: Terraform lets no plan change an argument that is set.
		if !ports.One(*pin).Valid() {
			problems.Errorf(problem.Path{"port"}, "Invalid number",
				"port is %d. Give a whole number from 1 to %d. For any free port, leave it out or set it to null.", *pin, ports.Max)
		}
	}
	return port, problems
}

// Request returns the number that the port needs.
func (p *Port) Request() allocator.Request {
	owner := ledger.Owner{Kind: ledger.PortKind, Name: p.name.Value}
	return allocator.Request{
		Seed:      owner.Argument(),
		Undecided: p.name.Unknown,
		Wants: []allocator.Want{{
			Name: onlyGrant, At: problem.Path{"port"}, Owner: owner.String(),
			Number: p.pin, Size: maybe.Known(1), Protocols: ports.AllProtocols,
			Shape: allocator.Shape{Role: p.role},
			Keys:  maybe.UnknownIf(p.role.Unknown, allocator.Keys{Role: p.role.Value}),
		}},
	}
}

// Outputs returns the port's number.
func (p *Port) Outputs(result allocator.Result) (PortOutputs, problem.List) {
	return PortOutputs{Port: result.Start(onlyGrant)}, nil
}

type appliedSinglePort struct {
	Port int    `json:"port"`
	Role string `json:"role"`
}

func (p *appliedSinglePort) contents() (ledger.Contents, error) {
	grant := allocator.Grant{Block: ports.One(p.Port), Protocols: ports.AllProtocols, Keys: allocator.Keys{Role: strings.TrimSpace(p.Role)}}
	if !grant.Valid() {
		return ledger.Contents{}, fmt.Errorf("port is %d, but ports run from 1 to %d", p.Port, ports.Max)
	}
	return ledger.Contents{Holding: allocator.Holding{Grants: map[string]allocator.Grant{onlyGrant: grant}}}, nil
}
