// Package allocator picks port numbers. It is pure: the same pool, request and
// neighbours always give the same result.
package allocator

import (
	"cmp"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Allocate keeps what an owner has, serves fixed numbers, and then picks the
// rest. A nil pool is one that is not known: nothing is picked, and fixed
// numbers are checked only against each other and the neighbours.
func Allocate(pool *Pool, request Request, neighbours Neighbours) (Result, problem.List) {
	if len(request.Roles) == 0 {
		request.Roles = []string{DefaultRole}
	}
	result, problems := allocate(pool, request, neighbours)
	if problems.Failed() && len(request.Preferred) > 0 {
		request.Preferred = nil // An earlier plan's picks may be all that is in the way.
		return allocate(pool, request, neighbours)
	}
	return result, problems
}

func allocate(pool *Pool, request Request, neighbours Neighbours) (Result, problem.List) {
	a := allocation{
		pool:       pool,
		request:    request,
		neighbours: neighbours,
		owned:      request.Owned.Numbers(),
		result:     Result{Holding: Holding{Grants: make(map[string]Grant, len(request.Wants))}, Undecided: request.Partial},
	}
	pending := a.settle()
	if len(pending) > 0 || len(a.result.Fresh) > 0 {
		a.checkRoles()
	}
	switch {
	case a.problems.Failed():
	case len(pending) > 0 && (pool == nil || request.Undecided):
		a.result.Undecided = true
	case request.Contiguous:
		a.placeTogether(pending)
	case len(pending) > 0:
		a.placeApart(pending)
	}
	return a.result, a.problems
}

// allocation is the work in progress on one request.
type allocation struct {
	pool       *Pool
	request    Request
	neighbours Neighbours
	owned      ports.Set
	// used is the numbers granted so far, and those that an undecided want may keep.
	used     ports.Set
	result   Result
	problems problem.List
}

// pick is a want whose numbers are still to be chosen.
type pick struct {
	*Want
	size int
}

func byName(x, y pick) int { return cmp.Compare(x.Name, y.Name) }

// settle grants the wants whose numbers are fixed or already owned, and
// returns the others, those hardest to place first.
func (a *allocation) settle() []pick {
	var pending []pick
	var settled []settlement
	for i := range a.request.Wants {
		want := &a.request.Wants[i]
		owned := a.request.Owned.Grants[want.Name]
		block := ports.Block{
			Start: cmp.Or(want.Number.Value, owned.Start),
			Size:  cmp.Or(want.Size.Value, owned.Size, want.LikelySize),
		}
		a.result.Undecided = a.result.Undecided || want.Number.Unknown || want.Size.Unknown
		switch {
		case want.Number.Unknown:
			a.used.Add(owned.Block)
		case block.Start != 0:
			block.Size = max(block.Size, 1)
			settled = append(settled, settlement{want, block})
		case block.Size != 0:
			pending = append(pending, pick{want, block.Size})
		}
	}
	a.grantSettled(settled)

	slices.SortFunc(pending, func(x, y pick) int {
		return cmp.Or(cmp.Compare(y.size, x.size), cmp.Compare(y.Avoid.Len(), x.Avoid.Len()), byName(x, y))
	})
	return pending
}

func (a *allocation) checkRoles() {
	if a.pool == nil || a.request.Undecided {
		return
	}
	for _, name := range a.request.Roles {
		if _, exists := a.pool.roles[name]; !exists {
			roles := slices.Sorted(maps.Keys(a.pool.roles))
			a.problems.Errorf(problem.Path{"roles"}, "Unknown role",
				"Role %q is not in %s, which has %s.%s", name, a.pool.label, problem.JoinQuoted(roles), problem.Suggest(name, roles))
		}
	}
}

// grant gives a block to a want. A port that stays keeps its recorded role, so
// that editing a pool changes no owner.
func (a *allocation) grant(name string, block ports.Block) {
	grant := Grant{Block: block}
	if owned := a.request.Owned.Grants[name]; owned.Start == block.Start {
		grant.Role = owned.Role
	}
	if grant.Role == "" && a.pool != nil {
		grant.Role = a.pool.RoleOf(block.Start)
	}
	a.result.Grants[name] = grant
	a.used.Add(block)
}

func (a *allocation) grantPicked(name string, block ports.Block, forced bool) {
	a.grant(name, block)
	a.result.Fresh = append(a.result.Fresh, Fresh{Name: name, Block: block, Picked: true, Forced: forced})
}
