package cli

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/inuse"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// findings is the outcome of checking one pool.
type findings struct {
	snapshot *ledger.Snapshot
	lost     []topology.Loss
	overfull []fault
	// violations are no faults: a pool's rules let owners keep what they had.
	violations []policy.Violation
	// comparison is nil without --against.
	comparison *inuse.Comparison
}

// fault is one thing that is wrong. Scripts go by its kind.
type fault struct {
	Kind    string `json:"kind"`
	Port    *int   `json:"port"`
	Message string `json:"message"`
}

func (f findings) faults() []fault {
	faults := []fault{}
	s := f.snapshot
	if s.Closure != nil {
		faults = append(faults, fault{"closed", nil, closureText(s)})
	}
	if s.Pool == nil {
		faults = append(faults, fault{"undefined", nil, fmt.Sprintf("Pool %q is not defined, so it gives no ports. Apply its portplan_pool, or rebuild from the state that has it.", s.Name)})
	}
	for _, clash := range s.Clashes {
		faults = append(faults, fault{"two_owners", &clash.Port, fmt.Sprintf("Two owners: %s (workspaces %s and %s). Pin one to another number, or free it with portplan release.",
			clash, workspaceText(clash.First.Workspace), workspaceText(clash.Second.Workspace))})
	}
	for _, loss := range f.lost {
		faults = append(faults, fault{"lost_backend", &loss.Block.Start, fmt.Sprintf("Lost backend: %s sends %q to port %s of app %q, which %s. Apply workspace %s again.",
			loss.Service.Owner, loss.Listener, loss.Block, loss.App, loss.What, workspaceText(loss.Service.Workspace))})
	}
	faults = append(faults, f.overfull...)
	if f.comparison == nil {
		return faults
	}
	for _, sighting := range f.comparison.Unclaimed {
		where := ""
		if len(sighting.Addresses) > 0 {
			where = " (" + addressesText(sighting.Addresses) + ")"
		}
		port := portText(ledger.Port{Block: ports.One(sighting.Port), Protocols: sighting.Protocols})
		faults = append(faults, fault{"unclaimed", &sighting.Port, fmt.Sprintf("Not claimed: port %s is in use by %s%s.", port, sighting.By, where)})
	}
	return faults
}

type findingsJSON struct {
	poolHeaderJSON
	Faults     []fault         `json:"faults"`
	Violations []violationJSON `json:"violations"`
	// Unclaimed is range text. It and Unused are null without --against.
	Unclaimed *string          `json:"unclaimed"`
	Unused    []allocationJSON `json:"unused"`
}

func (f findings) json() findingsJSON {
	converted := findingsJSON{poolHeaderJSON: newPoolHeaderJSON(f.snapshot), Faults: f.faults(), Violations: each(f.violations, newViolationJSON)}
	if f.comparison != nil {
		converted.Unclaimed = new(f.comparison.Numbers().String())
		converted.Unused = each(f.comparison.Unused, newAllocationJSON)
	}
	return converted
}

func (f findings) print(out *printer) {
	printViolations(out, f.snapshot.Name, f.violations)
	if f.comparison != nil && len(f.comparison.Unused) > 0 {
		out.line(plain, "Claimed, but not seen in use:")
		printAllocations(out, f.comparison.Unused)
		out.newline()
	}
	if f.comparison != nil && f.comparison.HostUnknown {
		out.paragraph(yellow, "The input names no host that the pool knows, so a claim on any address counts. Add --address to compare one host.")
		out.newline()
	}
	faults := f.faults()
	if len(faults) == 0 {
		out.line(green, "Pool %q has no faults.", f.snapshot.Name)
		return
	}
	out.line(red, "Pool %q has %s.", f.snapshot.Name, problem.Count(len(faults), "fault"))
	for _, found := range faults {
		out.item(found.Message)
	}
	if f.comparison != nil && len(f.comparison.Unclaimed) > 0 {
		numbers := f.comparison.Numbers()
		exclude, _ := ports.Parse(f.snapshot.Definition.Exclude) // It may reach beyond the pool, unlike Pool.Excluded.
		out.newline()
		out.line(plain, "To keep the pool from giving these ports out, set in its portplan_pool:")
		out.line(plain, "  exclude = %q", exclude.Union(numbers))
		out.line(plain, "Or, if their users will claim them with pins:")
		out.line(plain, "  static = %q", f.snapshot.Pool.Static().Union(numbers))
	}
}
