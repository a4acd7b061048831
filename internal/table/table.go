// Package table assigns ports to many names with no ledger: the result depends
// only on the configuration and the previous assignment.
package table

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Config is a table's arguments.
type Config struct {
	Ports    maybe.String                           `json:"ports"`
	Exclude  maybe.String                           `json:"exclude"`
	Strategy maybe.String                           `json:"strategy"`
	Names    maybe.Of[[]maybe.String]               `json:"-"`
	Fixed    maybe.Of[map[string]maybe.Of[float64]] `json:"fixed"`
}

// Outputs is a table's computed attributes.
type Outputs struct {
	Assigned maybe.Of[map[string]maybe.Int] `json:"assigned"`
}

// Table is a checked Config.
type Table struct {
	// pool is nil if it is unknown.
	pool    *allocator.Pool
	request allocator.Request
}

// Parse checks a table's arguments.
func Parse(config Config) (*Table, problem.List) {
	pool, problems := allocator.NewPool("the table", allocator.Definition{Ports: config.Ports.Value, Exclude: config.Exclude.Value, Strategy: config.Strategy.Value})
	t := &Table{pool: pool}
	if config.Ports.Unknown || config.Exclude.Unknown || config.Strategy.Unknown {
		t.pool = nil
	}
	t.request.WantsUnknown = config.Names.Unknown || config.Fixed.Unknown
	t.request.Wants = make([]allocator.Want, 0, len(config.Names.Value)+len(config.Fixed.Value))
	t.addFixed(&problems, config.Fixed.Value)
	t.addNames(&problems, config)
	return t, problems
}

func (t *Table) want(name string, at problem.Path, number maybe.Int) {
	t.request.Wants = append(t.request.Wants, allocator.Want{Name: name, At: at, Number: number, Size: maybe.Known(1), Protocols: ports.AllProtocols})
}

func (t *Table) addFixed(problems *problem.List, fixed map[string]maybe.Of[float64]) {
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		at, number := problem.Path{"fixed", name}, fixed[name]
		input.NestedName(problems, at, maybe.Known(name))
		t.want(name, at, input.Int(problems, at, maybe.UnknownIf(number.Unknown, fmt.Sprint(number.Value)), 1, ports.Max, ""))
		// With no holds, a pick made now might be the number that the apply learns.
		t.request.Undecided = t.request.Undecided || number.Unknown
	}
}

func (t *Table) addNames(problems *problem.List, config Config) {
	at := problem.Path{"names"}
	positions := make(map[string]int, len(config.Names.Value))
	for i, name := range config.Names.Value {
		if name.Unknown {
			t.request.WantsUnknown = true
			continue
		}
		input.NestedName(problems, at, name)
		if first, repeated := positions[name.Value]; repeated {
			problems.Errorf(at, "Name is used twice",
				"%q is both names[%d] and names[%d], and the two would share a port. Rename one, or wrap the list in distinct().", name.Value, first, i)
			continue
		}
		positions[name.Value] = i
		if _, isFixed := config.Fixed.Value[name.Value]; !isFixed {
			t.want(name.Value, at, maybe.Known(0))
		}
	}
}

// Assign keeps each name's previous port, and gives the others one. A port
// that this change frees is given out last.
func (t *Table) Assign(previous map[string]int) (Outputs, problem.List) {
	request := t.request
	if request.WantsUnknown {
		return Outputs{maybe.Unknown[map[string]maybe.Int]()}, nil
	}
	request.Owned.Grants = make(map[string]allocator.Grant, len(previous))
	for _, want := range request.Wants {
		if number, had := previous[want.Name]; had && (want.Number.Value == 0 || want.Number.Value == number) {
			request.Owned.Grants[want.Name] = allocator.Grant{Block: ports.One(number), Role: allocator.DefaultRole}
		}
	}
	if problems := t.checkShrink(request); problems.Failed() {
		return Outputs{}, problems
	}
	var before ports.Set
	for _, number := range previous {
		before.Add(ports.One(number))
	}
	result, problems := allocator.Allocate(t.pool, request, allocator.Neighbours{Against: func(allocator.Use) allocator.Rivals { return allocator.Rivals{Held: before} }})

	assigned := make(map[string]maybe.Int, len(request.Wants))
	for _, want := range request.Wants {
		assigned[want.Name] = result.Start(want.Name)
	}
	return Outputs{maybe.Known(assigned)}, problems
}

func (t *Table) checkShrink(request allocator.Request) problem.List {
	var stranded []string
	for _, want := range request.Wants {
		if grant, kept := request.Owned.Grants[want.Name]; kept && t.pool != nil && !want.Number.Unknown && !t.pool.Ports().Has(grant.Start) {
			stranded = append(stranded, fmt.Sprintf("%d of %q", grant.Start, want.Name))
		}
	}
	var problems problem.List
	if len(stranded) > 0 {
		problems.Errorf(problem.Path{"ports"}, "Table would lose assigned ports",
			"The new ports leave out %s, and no port moves unasked. Keep those numbers in ports, and list them in exclude so that no one new gets them; "+
				"or move them with fixed.", problem.Join(stranded))
	}
	return problems
}
