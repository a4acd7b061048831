// Package allocator picks port numbers. It is pure: the same pool, request and
// neighbours always give the same result.
//
// A request goes through these steps, each in a file of its own:
//
//	rename      finds the grant that each want had, even under another name
//	group       puts each want in a group with the wants that follow it
//	fixed       grants the numbers that are pinned, owned, or implied by follows
//	moved       keeps the numbers from the owner's old pool that this one can give
//	pick        picks numbers for the rest, each group on its own
//	contiguous  does that in place of pick, for an owner that needs one range
//	followers   refuses the request if a follower would move without a pin
//
// A Want is a port that an owner asks for, and a Grant is the numbers that it
// gets. A Holding is all of an owner's grants. Picks search the freeSpace, by the
// strategies in search. Occupancy is an index from which callers answer the
// questions of Neighbours.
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
	rivalsCache := map[useKey]Rivals{}
	attempt := func(preferred map[string]int, abandonRange bool) *allocation {
		a := newAllocation(pool, request, neighbours, rivalsCache)
		a.request.Preferred, a.abandonRange = preferred, abandonRange
		a.run()
		return a
	}
	// Decide without the earlier picks whether a moved range can be kept. Only the
	// apply has those picks, and it must decide as the plan did.
	abandonRange := request.ChangesPool && request.Contiguous && attempt(nil, false).problems.Failed()
	a := attempt(request.Preferred, abandonRange)
	if a.problems.Failed() && len(request.Preferred) > 0 {
		a = attempt(nil, abandonRange) // The earlier picks may leave no room for a new want.
	}
	return a.result, a.problems
}

// allocation is the work in progress on one request.
type allocation struct {
	pool        *Pool
	rule        UniquePer
	request     Request
	neighbours  Neighbours
	rivalsCache map[useKey]Rivals
	// abandonRange says that a contiguous range from another pool cannot be kept
	// whole, so all of it is picked again.
	abandonRange bool

	owned owned
	// previous is the grant that each want had, in this pool or the one it is moved from.
	previous map[string]Grant
	// used is the numbers granted so far, and those that an undecided want may
	// keep. usedFor has the same numbers by protocol.
	used    ports.Set
	usedFor byProtocol
	// allowed caches allowedFor.
	allowed map[allowedKey]ports.Set

	result   Result
	problems problem.List
}

func newAllocation(pool *Pool, request Request, neighbours Neighbours, rivalsCache map[useKey]Rivals) *allocation {
	a := &allocation{
		pool: pool, rule: pool.UniquePer(), request: request, neighbours: neighbours, rivalsCache: rivalsCache,
		previous: request.Owned.Grants,
		allowed:  map[allowedKey]ports.Set{},
		result:   Result{Holding: Holding{Grants: make(map[string]Grant, len(request.Wants))}, Undecided: request.WantsUnknown},
	}
	if !request.Addresses.Unknown {
		a.result.Addresses = request.Addresses.Value
	}
	switch {
	case request.ChangesPool:
	case pool == nil: // The rule is unknown, so count any new address or protocol as a new use.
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
	if a.request.ChangesPool {
		pending = a.keepMoved(pending)
	}
	if a.request.Contiguous {
		a.placeTogether(pending)
	} else if len(pending) > 0 {
		a.placeApart(pending)
	}
}

// canPick reports whether everything that affects new picks is known. An unknown
// follows stops all picks, because it could name any of the other wants.
func (a *allocation) canPick() bool {
	mayFollow := func(want Want) bool { return want.Follows.Unknown }
	return a.pool != nil && !a.request.Undecided && !slices.ContainsFunc(a.request.Wants, mayFollow)
}

// grant gives a block to a want. A number that stays keeps its recorded role,
// so that editing a pool changes no owner.
func (a *allocation) grant(want *Want, block ports.Block) {
	grant := Grant{Block: block, Protocols: want.Protocols, Keys: want.Keys.Value}
	if previous := a.previous[want.Name]; previous.Start == block.Start && !a.request.ChangesPool {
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
	fresh.Use, fresh.UseUnknown = a.widestUse(protocols), a.rivalsUnknown(protocols)
	a.result.Fresh = append(a.result.Fresh, fresh)
}

// addFixed lists a fixed block as fresh. With no pool it skips owned numbers:
// their new use has been checked, and there is nowhere to hold them.
func (a *allocation) addFixed(name string, block ports.Block, protocols ports.Protocols) {
	if a.pool != nil || !a.owned.numbers.Covers(block) {
		a.addFresh(Fresh{Name: name, Block: block}, protocols)
	}
}

// choice is the start picked for a group's leader. passed is as in Fresh.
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
