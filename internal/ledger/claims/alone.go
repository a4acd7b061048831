package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file decides what can be decided with no ledger: fixed and owned numbers.

// Validate finds the mistakes in a request that need neither state nor a ledger.
func Validate(request allocator.Request) (allocator.Result, problem.List) {
	request.WantsUnknown = true // State may hold spare numbers that close a range.
	return allocator.Allocate(nil, request, allocator.Neighbours{})
}

// PlanAlone plans a resource that has no pool, or whose pool or store is unknown.
func (c Change) PlanAlone() (Outcome, problem.List) {
	request := c.Request
	request.Owner = c.owner().String()
	if c.Prior == nil && request.Contiguous && !maybe.Is(c.Pool, "") {
		request.WantsUnknown = true // It may inherit spare numbers that close its range.
	}
	result, problems := allocator.Allocate(nil, request, allocator.Neighbours{})
	outcome := Outcome{Planned: Planned{Result: result}}
	if c.startsClaim() {
		outcome.Revision = firstRevision
	}
	return outcome, problems
}
