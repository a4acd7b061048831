// Package allocator picks port numbers. It is pure: the same pool, request and
// neighbours always give the same result.
//
// A request goes through these steps, each in a file of its own:
//
//	rename      finds the grant that each want had, under any name
//	group       ties the wants that follow one another together
//	fixed       grants the numbers that leave no choice: pinned, owned or implied
//	moved       keeps what it can of the numbers from another pool
//	pick        places the rest, or contiguous does; search has the strategies
//	followers   checks that none has moved unasked
package allocator

import (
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
	answers := map[useKey]Rivals{}
	attempt := func(preferred map[string]int, abandonRange bool) *allocation {
		a := newAllocation(pool, request, neighbours, answers)
		a.request.Preferred, a.abandonRange = preferred, abandonRange
		a.run()
		return a
	}
	// Earlier picks have no say in whether a moved range is kept, so that the plan
	// and the apply agree.
	abandonRange := request.Moved && request.Contiguous && attempt(nil, false).problems.Failed()
	a := attempt(request.Preferred, abandonRange)
	if a.problems.Failed() && len(request.Preferred) > 0 {
		a = attempt(nil, abandonRange) // An earlier plan's picks may be all that is in the way.
	}
	return a.result, a.problems
}

// allocation is the work in progress on one request.
type allocation struct {
	pool       *Pool
	rule       UniquePer
	request    Request
	neighbours Neighbours
	answers    map[useKey]Rivals
	// abandonRange says that no number of a moved range is kept.
	abandonRange bool

	owned owned
	// previous is the grant that each want had, in this pool or the one it is moved from.
	previous map[string]Grant
	// used is the numbers granted so far, and those that an undecided want may
	// keep. usedFor has the same numbers by protocol.
	used    ports.Set
	usedFor byProtocol
	// allowed keeps the answers of allowedFor.
	allowed map[allowance]ports.Set

	result   Result
	problems problem.List
}

func newAllocation(pool *Pool, request Request, neighbours Neighbours, answers map[useKey]Rivals) *allocation {
	a := &allocation{
		pool: pool, rule: pool.UniquePer(), request: request, neighbours: neighbours, answers: answers,
		previous: request.Owned.Grants,
		allowed:  map[allowance]ports.Set{},
		result:   Result{Holding: Holding{Grants: make(map[string]Grant, len(request.Wants))}, Undecided: request.Partial},
	}
	if !request.Addresses.Unknown {
		a.result.Addresses = request.Addresses.Value
	}
	switch {
	case request.Moved:
	case pool == nil: // Its rule may be one under which a wider use clashes.
		a.owned = ownedBy(request.Owned, UniquePer{Address: true, Protocol: true}, a.result.Addresses)
	default:
		a.owned = ownedBy(request.Owned, a.rule, a.result.Addresses)
	}
	return a
}

func (a *allocation) run() {
	a.followRenames()
	groups := a.groupWants()
	if a.problems.Failed() {
		return
	}
	a.placeGroups(groups)
	if a.problems.Failed() {
		return
	}
	for _, g := range groups {
		a.checkFollowers(g)
	}
	if !a.problems.Failed() {
		a.warnOfLostNumbers()
	}
}

func (a *allocation) placeGroups(groups []group) {
	fixed, pending := a.separateFixed(groups)
	a.checkRoles(fixed, pending)
	if a.problems.Failed() {
		return
	}
	a.grantFixed(fixed)
	if a.problems.Failed() {
		return
	}
	if len(pending) > 0 && !a.canPick() {
		a.result.Undecided = true
		return
	}
	if a.request.Moved {
		pending = a.keepMoved(pending)
	}
	if a.request.Contiguous {
		a.placeTogether(pending)
	} else if len(pending) > 0 {
		a.placeApart(pending)
	}
}

// canPick reports whether all that steers new picks is known. A want that may
// turn out to follow any other steers them all.
func (a *allocation) canPick() bool {
	mayFollow := func(want Want) bool { return want.Follows.Unknown }
	return a.pool != nil && !a.request.Undecided && !slices.ContainsFunc(a.request.Wants, mayFollow)
}

// grant gives a block to a want. A number that stays keeps its recorded role,
// so that editing a pool changes no owner.
func (a *allocation) grant(want *Want, block ports.Block) {
	grant := Grant{Block: block, Protocols: want.Protocols, Keys: want.Keys.Value}
	if previous := a.previous[want.Name]; previous.Start == block.Start && !a.request.Moved {
		grant.Role = previous.Role
	} else {
		grant.Role = a.owned.roleOf(block.Start)
	}
	if grant.Role == "" && a.pool != nil {
		grant.Role = a.pool.RoleOf(block.Start)
	}
	a.result.Grants[want.Name] = grant
	a.markUsed(want.Protocols, block)
}

func (a *allocation) markUsed(protocols ports.Protocols, block ports.Block) {
	a.used.Add(block)
	a.usedFor.add(protocols, block)
}

// addFresh lists a block as fresh, with what must be held for a port of these protocols.
func (a *allocation) addFresh(fresh Fresh, protocols ports.Protocols) {
	fresh.Use, fresh.Unsure = a.widestUse(protocols), a.unsure(protocols)
	a.result.Fresh = append(a.result.Fresh, fresh)
}

// addFixed lists a block that left no choice as fresh. With no pool, a wider use
// of owned numbers is not: it has been checked, and needs nothing from the pool.
func (a *allocation) addFixed(name string, block ports.Block, protocols ports.Protocols) {
	if a.pool != nil || !a.owned.numbers.Covers(block) {
		a.addFresh(Fresh{Name: name, Block: block}, protocols)
	}
}

// choice is where a group's leader was put, and how that came about.
type choice struct {
	start  int
	passed []int
}

func (a *allocation) grantPicked(g group, chosen choice) {
	for _, m := range g {
		fresh := Fresh{Name: m.Name, Block: m.blockAt(chosen.start), Picked: true}
		for _, start := range chosen.passed {
			fresh.Passed = append(fresh.Passed, start+m.offset.Value)
		}
		a.grant(m.Want, fresh.Block)
		a.addFresh(fresh, m.Protocols)
	}
}
