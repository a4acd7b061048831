package record

import (
	"fmt"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Kind is a kind of resource.
type Kind string

// The kinds of resource that the ledger records.
const (
	KindPool    Kind = "pool"
	KindApp     Kind = "app"
	KindService Kind = "service"
	KindPort    Kind = "port"
)

// Owner names a resource within a pool.
type Owner struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// StandIn starts the text that takes the place of an unknown name. No real name has it.
const StandIn = "?"

func (o Owner) String() string {
	if o.Name == "" || strings.HasPrefix(o.Name, StandIn) {
		return fmt.Sprintf("the %s whose name is not known yet", o.Kind)
	}
	return fmt.Sprintf("%s %q", o.Kind, o.Name)
}

// In describes the owner along with its pool.
func (o Owner) In(pool string) string {
	if o.Kind == KindPool {
		return o.String()
	}
	return fmt.Sprintf("%s of pool %q", o, pool)
}

// ID returns the owner's import ID.
func (o Owner) ID(pool string) string {
	if o.Kind == KindPool {
		return pool
	}
	return pool + "/" + o.Name
}

// Argument returns the owner as the portplan command takes it, as in app/web.
func (o Owner) Argument() string { return string(o.Kind) + "/" + o.Name }

// PortsArgument returns where a configuration asks for the owner's numbers.
func (o Owner) PortsArgument() problem.Path {
	if o.Kind == KindPort {
		return problem.Path{"port"}
	}
	return problem.Path{"ports"}
}

func parseOwner(argument string) Owner {
	kind, name, _ := strings.Cut(argument, "/")
	return Owner{Kind(kind), name}
}
