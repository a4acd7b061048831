package allocator_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// TestMain draws more cases than rapid would. The same flag on the command line wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "400"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// The model is a pool of twelve numbers on three hosts. It lists every socket
// that an owner binds, and tries every choice of numbers. It shares no code
// with the allocator.
const (
	modelSize     = 12
	modelExcluded = 3
	modelHosts    = "a b c"
)

var modelProtocols = map[string]ports.Protocols{"tcp": ports.TCP, "udp": ports.UDP, "tcp udp": ports.TCP | ports.UDP}

func modelStatic(number int) bool { return number == 5 || number == 12 }

func modelRole(number int) string {
	if number == 7 || number == 8 {
		return "gpu"
	}
	return ""
}

type modelPort struct {
	name, protocols, follows, role string
	pin, size, align, offset       int
}

type modelOwner struct {
	// hosts is empty for every host.
	hosts  string
	ports  []modelPort
	starts map[string]int
}

type modelSocket struct {
	number         int
	protocol, host string
}

type model struct {
	rule     allocator.UniquePer
	strategy string
	pool     *allocator.Pool
	owners   [5]modelOwner
}

func newModel(t *rapid.T) *model {
	m := &model{rule: oneOf(t, rules...), strategy: oneOf(t, "hash", "lowest")}
	m.pool = mustPool(t, m.rule, allocator.Definition{
		Ports: "1-12", Static: "5,12", Exclude: "3", Roles: map[string]string{"gpu": "7-8"}, Strategy: m.strategy,
	})
	return m
}

// sockets lists what a port binds. What the rule ignores, it binds all of.
func (m *model) sockets(hosts string, p modelPort, start int) (sockets []modelSocket) {
	if !m.rule.Address || hosts == "" {
		hosts = modelHosts + " elsewhere"
	}
	if !m.rule.Protocol {
		p.protocols = "tcp udp"
	}
	for number := start; number < start+p.size; number++ {
		for protocol := range strings.FieldsSeq(p.protocols) {
			for host := range strings.FieldsSeq(hosts) {
				sockets = append(sockets, modelSocket{number, protocol, host})
			}
		}
	}
	return sockets
}

// boundByOthers returns the sockets of every owner but one.
func (m *model) boundByOthers(self int) map[modelSocket]bool {
	bound := map[modelSocket]bool{}
	for i, owner := range m.owners {
		for _, p := range owner.ports {
			for _, socket := range m.sockets(owner.hosts, p, owner.starts[p.name]) {
				bound[socket] = bound[socket] || i != self
			}
		}
	}
	return bound
}

func (o modelOwner) has(number int) bool {
	return slices.ContainsFunc(o.ports, func(p modelPort) bool { return o.starts[p.name] <= number && number < o.starts[p.name]+p.size })
}

// leader returns the port at the head of a port's chain of follows.
func (o modelOwner) leader(p modelPort) modelPort {
	for p.follows != "" {
		p = o.ports[slices.IndexFunc(o.ports, func(other modelPort) bool { return other.name == p.follows })]
	}
	return p
}

// pinned reports whether a port, or any that is tied to it, has a pin.
func (o modelOwner) pinned(p modelPort) bool {
	return slices.ContainsFunc(o.ports, func(other modelPort) bool { return other.pin != 0 && o.leader(other) == o.leader(p) })
}

// repinned reports whether a new pin, its own or a follower's, has placed a leader anew.
func (o modelOwner) repinned(leader modelPort, before modelOwner) bool {
	return o.starts[leader.name] != before.starts[leader.name] && slices.ContainsFunc(o.ports, func(p modelPort) bool {
		return o.leader(p) == leader && p.pin != 0 && p.pin != before.starts[p.name]
	})
}

// picked reports whether the allocator is free to choose a port's number.
func (o modelOwner) picked(p modelPort, before modelOwner) bool {
	return !o.pinned(p) && before.starts[o.leader(p).name] == 0
}

// fault says why an owner may not have some numbers, or is "".
func (m *model) fault(before, after modelOwner, others map[modelSocket]bool) string {
	for i, p := range after.ports {
		start, had := after.starts[p.name], before.starts[p.name]
		kept := p.pin == 0 && p.follows == "" && had != 0
		switch {
		case p.pin != 0 && start != p.pin:
			return "breaks a pin"
		case kept && start != had, p.pin == 0 && had != 0 && start != had && !after.repinned(after.leader(p), before):
			return "moves a port"
		case p.follows != "" && start != after.starts[p.follows]+p.offset:
			return "breaks an offset"
		case start%max(p.align, 1) != 0:
			return "breaks align"
		}
		picked, mayBeStatic := after.picked(p, before), p.follows != "" || after.pinned(p) && !kept
		for number := start; number < start+p.size; number++ {
			switch {
			case before.has(number) && !picked:
			case number < 1 || number > modelSize || number == modelExcluded:
				return "is not the pool's to give"
			case modelRole(number) != p.role:
				return "is in another role"
			case modelStatic(number) && !mayBeStatic:
				return "is static"
			}
		}
		if slices.ContainsFunc(m.sockets(after.hosts, p, start), func(s modelSocket) bool { return others[s] }) {
			return "clashes"
		}
		for _, q := range after.ports[:i] {
			overlap := start < after.starts[q.name]+q.size && after.starts[q.name] < start+p.size
			byChance := after.leader(p) != after.leader(q) && (picked || after.picked(q, before))
			if overlap && (modelProtocols[p.protocols]&modelProtocols[q.protocols] != 0 || byChance && !m.rule.Protocol) {
				return "overlaps itself"
			}
		}
	}
	return ""
}

// solutions returns every choice of numbers that has no fault.
func (m *model) solutions(self int, wanted modelOwner) (all []map[string]int) {
	others := m.boundByOthers(self)
	wanted.starts = map[string]int{}
	var choose func(i int)
	choose = func(i int) {
		if i == len(wanted.ports) {
			if m.fault(m.owners[self], wanted, others) == "" {
				all = append(all, maps.Clone(wanted.starts))
			}
			return
		}
		for start := 1; start <= modelSize; start++ {
			wanted.starts[wanted.ports[i].name] = start
			choose(i + 1)
		}
	}
	choose(0)
	return all
}

func (o modelOwner) holding() allocator.Holding {
	holding := allocator.Holding{Grants: map[string]allocator.Grant{}, Addresses: strings.Fields(o.hosts)}
	for _, p := range o.ports {
		holding.Grants[p.name] = allocator.Grant{Block: ports.Block{Start: o.starts[p.name], Size: p.size}, Protocols: modelProtocols[p.protocols]}
	}
	return holding
}

func (m *model) request(self int, wanted modelOwner) allocator.Request {
	request := allocator.Request{Seed: fmt.Sprint(self), Owned: m.owners[self].holding(), Addresses: maybe.Known(strings.Fields(wanted.hosts))}
	for _, p := range wanted.ports {
		request.Wants = append(request.Wants, allocator.Want{
			Name: p.name, At: problem.Path{"ports", p.name}, Number: maybe.Known(p.pin), Size: maybe.Known(p.size), Protocols: modelProtocols[p.protocols],
			Shape: allocator.Shape{Align: maybe.Known(p.align), Follows: maybe.Known(p.follows), Offset: maybe.Known(p.offset), Role: maybe.Known(p.role)},
		})
	}
	return request
}

func (m *model) allocate(t *rapid.T, self int, request allocator.Request) (allocator.Result, problem.List) {
	var others allocator.Occupancy[int]
	for i, owner := range m.owners {
		for block, use := range owner.holding().Uses() {
			if i != self {
				others.Add(i, block, use)
			}
		}
	}
	asked := map[string]bool{}
	return allocator.Allocate(m.pool, request, allocator.Neighbours{
		Against: func(use allocator.Use) allocator.Rivals {
			if asked[fmt.Sprint(use)] {
				t.Fatalf("asked twice about %v", use)
			}
			asked[fmt.Sprint(use)] = true
			return allocator.Rivals{Taken: others.Clashing(m.rule, use)}
		},
		Owner: func(int, allocator.Use) string { return "a neighbour" },
	})
}

func drawOwner(t *rapid.T) modelOwner {
	owner := modelOwner{hosts: oneOf(t, "a", "b", "c", "a b", "b c", "")}
	for i, name := range rapid.Permutation([]string{"x", "y", "z"}).Draw(t, "names")[:oneOf(t, 1, 2, 1, 2, 3, 0)] {
		p := modelPort{
			name: name, protocols: oneOf(t, "tcp", "udp", "tcp udp"), role: oneOf(t, "", "", "", "", "gpu"),
			pin: oneOf(t, 0, 0, 0, 0, 0, 0, 4, 5, 7, 10), size: oneOf(t, 1, 1, 1, 2, 3), align: oneOf(t, 0, 0, 0, 2, 3),
		}
		if i > 0 && oneOf(t, false, true) {
			p.follows, p.offset = oneOf(t, owner.ports...).name, oneOf(t, 1, 4, -2, 0, 6)
		}
		owner.ports = append(owner.ports, p)
	}
	return owner
}

func startsOf(result allocator.Result) map[string]int {
	starts := map[string]int{}
	for name, grant := range result.Grants {
		starts[name] = grant.Start
	}
	return starts
}

func TestAllocatorAgreesWithAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newModel(t)
		for range 12 {
			self, wanted := rapid.IntRange(0, len(m.owners)-1).Draw(t, "owner"), drawOwner(t)
			if before := m.owners[self]; oneOf(t, false, false, true) {
				wanted.ports = before.ports // Only its hosts change.
			}
			m.checkUnknownAddresses(t, self, wanted)
			m.checkFinalCheck(t, self, wanted)
			m.change(t, self, wanted)
		}
	})
}

// change plans and applies a change of one owner.
func (m *model) change(t *rapid.T, self int, wanted modelOwner) {
	before, request := m.owners[self], m.request(self, wanted)
	result, problems := m.allocate(t, self, request)
	if problems.Failed() {
		// Picks are made one by one, so only a single one is sure to find what there is.
		picks := slices.DeleteFunc(slices.Clone(wanted.ports), func(p modelPort) bool { return p.follows != "" || !wanted.picked(p, before) })
		if solutions := m.solutions(self, wanted); len(picks) <= 1 && len(solutions) > 0 {
			t.Fatalf("%+v, once %+v, was refused though %v would do: %v", wanted, before, solutions[0], problems)
		}
		return
	}
	wanted.starts = startsOf(result)
	if fault := m.fault(before, wanted, m.boundByOthers(self)); fault != "" || result.Undecided {
		t.Fatalf("%+v, once %+v, %s (undecided: %t)", wanted, before, fault, result.Undecided)
	}
	m.checkFresh(t, before, wanted, result)
	m.checkPreference(t, self, wanted)

	request.Seed, request.Preferred = "another", wanted.starts
	for _, repeated := range []allocator.Request{request, request.Pinned(result.Holding)} {
		if again, problems := m.allocate(t, self, repeated); problems.Failed() || !maps.Equal(startsOf(again), wanted.starts) {
			t.Fatalf("%v became %v at apply: %v", wanted.starts, startsOf(again), problems)
		}
	}
	m.owners[self] = wanted

	silent := allocator.Neighbours{Against: func(allocator.Use) allocator.Rivals { panic("a plan with no change asked about its neighbours") }}
	if again, problems := allocator.Allocate(m.pool, m.request(self, wanted), silent); len(problems)+len(again.Fresh) > 0 || !maps.Equal(startsOf(again), wanted.starts) {
		t.Fatalf("%v became %+v with no change: %v", wanted.starts, again, problems)
	}
}

// checkFresh requires that every socket new to an owner is held for it.
func (m *model) checkFresh(t *rapid.T, before, after modelOwner, result allocator.Result) {
	var had []modelSocket
	for _, p := range before.ports {
		had = append(had, m.sockets(before.hosts, p, before.starts[p.name])...)
	}
	for _, p := range after.ports {
		isNew := slices.ContainsFunc(m.sockets(after.hosts, p, after.starts[p.name]), func(s modelSocket) bool { return !slices.Contains(had, s) })
		held := slices.ContainsFunc(result.Fresh, func(f allocator.Fresh) bool {
			return f.Name == p.name && f.Block == result.Grants[p.name].Block && f.Use.Equal(on(modelProtocols[p.protocols], after.hosts))
		})
		if held != (isNew || after.picked(p, before)) {
			t.Fatalf("%+v, once %+v, has fresh %+v", after, before, result.Fresh)
		}
	}
}

// checkPreference requires that a new owner's one port takes no number
// that is shared, or that hash takes last, while it need not.
func (m *model) checkPreference(t *rapid.T, self int, after modelOwner) {
	if len(m.owners[self].ports) > 0 || len(after.ports) != 1 {
		return
	}
	isPoor := func(starts map[string]int) bool {
		candidate := modelOwner{ports: after.ports, starts: starts}
		for socket := range m.boundByOthers(self) {
			if candidate.has(socket.number) {
				return true
			}
		}
		refusedByBrowsers := []int{1, 7, 9, 11}
		return m.strategy == "hash" && slices.ContainsFunc(refusedByBrowsers, candidate.has)
	}
	if better := slices.DeleteFunc(m.solutions(self, after), isPoor); isPoor(after.starts) && len(better) > 0 {
		t.Fatalf("%+v was picked, though %v is better", after, better[0])
	}
}

// checkFinalCheck requires that planned numbers are refused exactly when they cannot be had.
func (m *model) checkFinalCheck(t *rapid.T, self int, wanted modelOwner) {
	planned := modelOwner{hosts: wanted.hosts, ports: slices.Clone(wanted.ports), starts: map[string]int{}}
	for i, p := range planned.ports {
		start := rapid.IntRange(1, modelSize).Draw(t, "planned")
		if p.follows != "" {
			start = max(1, planned.starts[p.follows]+p.offset)
		}
		planned.starts[p.name], planned.ports[i].pin = start, start
	}
	_, problems := m.allocate(t, self, m.request(self, wanted).Pinned(planned.holding()))
	if fault := m.fault(m.owners[self], planned, m.boundByOthers(self)); problems.Failed() != (fault != "") {
		t.Fatalf("%+v has the fault %q, and the check found %v", planned, fault, problems)
	}
}

// checkUnknownAddresses requires that a plan which does not know the hosts
// picks numbers that serve on any, and refuses only what no host would allow.
func (m *model) checkUnknownAddresses(t *rapid.T, self int, wanted modelOwner) {
	before, request := m.owners[self], m.request(self, wanted)
	request.Addresses = maybe.Unknown[[]string]()
	result, problems := m.allocate(t, self, request)
	if problems.Failed() {
		wanted.hosts = "elsewhere"
		if _, later := m.allocate(t, self, m.request(self, wanted)); !later.Failed() && len(wanted.ports) == 1 {
			t.Fatalf("%+v, once %+v, would work on an empty host: %v", wanted, before, problems)
		}
		return
	}
	others := m.boundByOthers(self)
	for _, p := range wanted.ports {
		grant, decided := result.Grants[p.name]
		mayWait := result.Undecided && m.rule.Address && wanted.picked(p, before)
		if !decided && !mayWait {
			t.Fatalf("%s of %+v is missing from %+v", p.name, wanted, result)
		}
		if decided && wanted.picked(p, before) && slices.ContainsFunc(m.sockets("", p, grant.Start), func(s modelSocket) bool { return others[s] }) {
			t.Fatalf("%s got %s, which clashes on some host", p.name, grant.Block)
		}
	}
}

// A range that is kept, grown or brought from another pool is unbroken, shaped
// as asked, clashes with nobody, and comes out the same at apply.
func TestRangesAreSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newModel(t)
		for i := 1; i < 3; i++ {
			m.change(t, i, drawOwner(t))
		}
		var owned allocator.Holding
		for range 8 {
			wanted := drawOwner(t)
			wanted.hosts = ""
			request := m.request(0, wanted)
			request.Contiguous, request.Owned, request.ChangesPool = true, owned, oneOf(t, false, false, true)
			if request.ChangesPool {
				m.change(t, 3, drawOwner(t)) // It may take the range's numbers, as in another pool.
			}
			result, problems := m.allocate(t, 0, request)
			if problems.Failed() {
				if request.ChangesPool {
					owned = allocator.Holding{}
				}
				continue
			}
			wanted.starts = startsOf(result)
			m.checkRange(t, wanted, result)

			request.Seed, request.Preferred = "another", wanted.starts
			for _, repeated := range []allocator.Request{request, request.Pinned(result.Holding)} {
				if again, problems := m.allocate(t, 0, repeated); problems.Failed() || describe(again.Holding) != describe(result.Holding) {
					t.Fatalf("%s became %s at apply: %v", describe(result.Holding), describe(again.Holding), problems)
				}
			}
			owned = result.Holding
		}
	})
}

func (m *model) checkRange(t *rapid.T, owner modelOwner, result allocator.Result) {
	if numbers := result.Numbers(); !numbers.Empty() && !numbers.Covers(numbers.Span()) || numbers.Has(modelExcluded) {
		t.Fatalf("%s is broken", describe(result.Holding))
	}
	others := m.boundByOthers(0)
	for _, p := range owner.ports {
		start := owner.starts[p.name]
		if start%max(p.align, 1) != 0 || p.follows != "" && start != owner.starts[p.follows]+p.offset {
			t.Fatalf("%+v is out of shape", owner)
		}
		for _, block := range append(result.Spare, ports.Block{Start: start, Size: p.size}) {
			p.size = block.Size
			if slices.ContainsFunc(m.sockets("", p, block.Start), func(s modelSocket) bool { return others[s] }) {
				t.Fatalf("%s clashes at %s", describe(result.Holding), block)
			}
		}
	}
}
