package allocator_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func mustPool(t interface{ Fatal(...any) }, rule allocator.UniquePer, definition allocator.Definition) *allocator.Pool {
	if rule.Address {
		definition.UniquePer = append(definition.UniquePer, "address")
	}
	if rule.Protocol {
		definition.UniquePer = append(definition.UniquePer, " Protocol")
	}
	pool, problems := allocator.NewPool("the pool", definition)
	if problems.Failed() {
		t.Fatal(problems)
	}
	return pool
}

// parseWants reads "name key=value; name key=value", in which "?" is unknown.
// The key "to" is a container port.
func parseWants(lines string) (wants []allocator.Want) {
	for line := range strings.SplitSeq(lines, ";") {
		name, keys, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name == "" {
			continue
		}
		values := map[string]string{"size": "1", "protocol": "tcp"}
		for pair := range strings.FieldsSeq(keys) {
			key, value, _ := strings.Cut(pair, "=")
			values[key] = value
		}
		text := func(key string) maybe.String { return maybe.UnknownIf(values[key] == "?", values[key]) }
		number := func(key string) maybe.Int {
			value, _ := strconv.Atoi(values[key])
			return maybe.UnknownIf(values[key] == "?", value)
		}
		protocols, _ := ports.ParseProtocols(values["protocol"])
		wants = append(wants, allocator.Want{
			Name: name, At: problem.Path{"ports", name}, Number: number("pin"), Size: number("size"), Protocols: protocols, Avoid: set(values["avoid"]),
			Shape: allocator.Shape{Align: number("align"), Follows: text("follows"), Offset: number("offset"), Role: text("role")},
			Keys: maybe.UnknownIf(strings.Contains(keys, "?"), allocator.Keys{
				Pin: number("pin").Value, ContainerPort: number("to").Value, Follows: values["follows"], Offset: number("offset").Value, Role: values["role"],
			}),
		})
	}
	return wants
}

// parseUses reads "10-12 tcp a b; 13 udp": numbers, a protocol, then addresses.
func parseUses(lines string) *allocator.Occupancy[string] {
	var occupancy allocator.Occupancy[string]
	for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == ';' }) {
		words := strings.Fields(line)
		protocols, _ := ports.ParseProtocols(words[1])
		for block := range set(words[0]).Blocks() {
			occupancy.Add("a neighbour", block, allocator.Use{Protocols: protocols, Addresses: words[2:]})
		}
	}
	return &occupancy
}

// scenario is one request to a pool that has 10-19, and gives the lowest first.
type scenario struct {
	rule allocator.UniquePer
	// pool replaces the usual definition.
	pool *allocator.Definition
	// noPool says that the pool is not known.
	noPool bool
	// had is the wants that the owner has been granted, at the starts of hadAt, on hadOn.
	had, hadOn string
	hadAt      []int
	spare      []ports.Block
	// wants is as parseWants reads it, and on is the addresses, where "?" is unknown.
	wants, on string
	// taken, promised and held are as parseUses reads them.
	taken, promised, held      string
	repeated                   bool
	moved, contiguous, partial bool
	roles                      []string
	preferred                  map[string]int

	// want is the holding, with "?" at its end if it is undecided.
	want string
	// problem is the path of the one error or warning, then words of it.
	problem string
	// fresh, if set, is what must be held.
	fresh string
}

func (s scenario) allocate(t *testing.T) (allocator.Result, problem.List) {
	pool := mustPool(t, s.rule, *cmp.Or(s.pool, &allocator.Definition{Ports: "10-19", Strategy: "lowest"}))
	if s.noPool {
		pool = nil
	}
	addresses := strings.Fields(s.on)
	request := allocator.Request{
		Owner: `app "web"`, PinKey: "pin", FollowRenames: true, Wants: parseWants(s.wants), ChangesPool: s.moved, Contiguous: s.contiguous, Preferred: s.preferred, MayBeApply: s.repeated,
		WantsUnknown: s.partial, Roles: s.roles,
		Addresses: maybe.Of[[]string]{Unknown: slices.Contains(addresses, "?"), Value: strings.Fields(strings.ReplaceAll(s.on, "?", ""))},
		Owned:     allocator.Holding{Grants: map[string]allocator.Grant{}, Addresses: strings.Fields(s.hadOn), Spare: s.spare},
	}
	for i, want := range parseWants(s.had) {
		request.Owned.Grants[want.Name] = allocator.Grant{
			Block: ports.Block{Start: s.hadAt[i], Size: want.Size.Value}, Role: "old", Protocols: want.Protocols, Keys: want.Keys.Value,
		}
	}
	taken, promised, held := parseUses(s.taken), parseUses(s.promised), parseUses(s.held)
	around := allocator.Neighbours{
		Against: func(use allocator.Use) allocator.Rivals {
			return allocator.Rivals{Taken: taken.Clashing(s.rule, use), Promised: promised.Clashing(s.rule, use), Held: held.Clashing(s.rule, use)}
		},
		Owner: func(number int, use allocator.Use) string {
			address, _ := s.rule.Clash(use, taken.At(number)[0].Use)
			return strings.TrimSuffix("a neighbour on "+address, " on ")
		},
		Heaviest: func(among ports.Set) string { return "the owners of " + among.Intersect(taken.Numbers()).String() },
		WouldClash: func(rule allocator.UniquePer, block ports.Block, use allocator.Use) bool {
			return taken.Clashing(rule, use).Touches(block)
		},
	}
	result, problems := allocator.Allocate(pool, request, around)
	if !problems.Failed() && !result.Undecided {
		final, problems := allocator.Allocate(pool, request.Pinned(result.Holding), around)
		if problems.Failed() || describe(final.Holding) != describe(result.Holding) {
			t.Errorf("the final check of %s gave %s: %v", describe(result.Holding), describe(final.Holding), problems)
		}
	}
	return result, problems
}

func describeFresh(all []allocator.Fresh) string {
	var lines []string
	for _, f := range all {
		words := []string{fmt.Sprintf("%s=%s %s%v", f.Name, f.Block, f.Use.Protocols, f.Use.Addresses)}
		for _, flag := range []struct {
			set  bool
			word string
		}{{f.Picked, "picked"}, {f.FromOldPool, "kept"}, {f.UseUnknown, "unsure"}} {
			if flag.set {
				words = append(words, flag.word)
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return cmp.Or(strings.Join(lines, "; "), "nothing")
}

func runScenarios(t *testing.T, all map[string]scenario) {
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			result, problems := s.allocate(t)
			got := describe(result.Holding)
			if result.Undecided {
				got = strings.TrimSpace(got + " ?")
			}
			if problems.Failed() {
				got = ""
			}
			if got != s.want {
				t.Errorf("got %q, want %q: %v", got, s.want, problems)
			}
			path, words, _ := strings.Cut(s.problem, ": ")
			if len(problems) != min(len(s.problem), 1) || s.problem != "" && (problems[0].Path.String() != path || !strings.Contains(problems[0].Detail, words)) {
				t.Errorf("the problems are %v, want %s", problems, s.problem)
			}
			if got := describeFresh(result.Fresh); s.fresh != "" && got != s.fresh {
				t.Errorf("fresh is %q, want %q", got, s.fresh)
			}
		})
	}
}

func TestAddressesAndProtocols(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"a pin on another host":       {rule: perAddress, wants: "db pin=15", on: "a", taken: "15 tcp b", want: "db=15", fresh: "db=15 tcp[a]"},
		"a pin on the same host":      {rule: perAddress, wants: "db pin=15", on: "a b", taken: "15 udp b", problem: "ports.db: port 15 belongs to a neighbour on b"},
		"a pin with another protocol": {rule: perProtocol, wants: "quic pin=15 protocol=udp", taken: "15 tcp", want: "quic=15"},
		"a flat pool ignores both":    {wants: "db pin=15", on: "a", taken: "15 udp b", problem: "ports.db: port 15 belongs to a neighbour"},

		"a number that nobody has comes first":  {rule: perAddress, wants: "x", on: "a", taken: "10 tcp b", promised: "11 tcp b", held: "12 tcp b", want: "x=13"},
		"then one that is free on the host":     {rule: perAddress, wants: "x", on: "a", taken: "10-19 tcp b; 10 tcp a", held: "11 tcp a", want: "x=12"},
		"a host's last port":                    {rule: perAddress, wants: "x", on: "a", taken: "10-19 tcp b; 10-18 tcp a", want: "x=19"},
		"a last number serves two protocols":    {rule: perProtocol, wants: "x; y protocol=udp", taken: "11-19 tcp,udp", want: "x=10 y=10"},
		"two protocols are placed before one":   {rule: perProtocol, wants: "x; y protocol=tcp,udp", taken: "12-19 tcp,udp; 11 udp", want: "x=11 y=10"},
		"a range is free for all its protocols": {rule: perProtocol, contiguous: true, wants: "a; b protocol=udp", taken: "10 udp; 11-19 sctp", want: "a=11 b=12"},
		"a full host is named": {
			rule: perAddress, wants: "x; y", on: "a b", taken: "10-17 tcp b; 10 tcp a", promised: "18 tcp b",
			problem: `ports.y: On b it has 10 ports: 8 taken, 2 in this plan, 0 free`,
		},
		"hosts with no free port in common": {
			rule: perBoth, wants: "x", on: "a b", taken: "10-16 tcp a; 16-19 tcp b",
			problem: "ports.x: Of 10 ports for tcp, the free ones are 3 on a and 6 on b, but none is free on all",
		},
		"every address needs an unused number": {rule: perAddress, wants: "x", taken: "10-14 tcp a; 15-19 tcp b", problem: "ports.x: needs a number that nobody has on any"},

		"a new address is held": {rule: perAddress, had: "x", hadAt: []int{15}, hadOn: "a", wants: "x", on: "a b", want: "x=15", fresh: "x=15 tcp[a b]"},
		"a new address may clash": {
			rule: perAddress, had: "x", hadAt: []int{15}, hadOn: "a", wants: "x", on: "a b", taken: "15 tcp b",
			problem: `ports.x: app "web" would use port 15 (ports.x) where it belongs to a neighbour on b`,
		},
		"so may every address":    {rule: perAddress, had: "x", hadAt: []int{15}, hadOn: "a", wants: "x", taken: "15 tcp b", problem: "ports.x: a neighbour on b"},
		"so may a new protocol":   {rule: perProtocol, had: "x", hadAt: []int{15}, wants: "x protocol=tcp,udp", taken: "15 udp", problem: "ports.x: would use port 15"},
		"fewer addresses are not": {rule: perAddress, had: "x", hadAt: []int{15}, hadOn: "a b", wants: "x", on: "a", taken: "15 tcp a", want: "x=15", fresh: "nothing"},
		"nor any in a flat pool":  {had: "x", hadAt: []int{15}, hadOn: "a", wants: "x protocol=udp", on: "b", want: "x=15", fresh: "nothing"},
		"with no pool it is still checked": {
			noPool: true, rule: perAddress, had: "x", hadAt: []int{15}, hadOn: "a", wants: "x", on: "b", taken: "15 tcp b", problem: "ports.x: a neighbour on b",
		},
		"an old clash stops no growth": {had: "x size=2", hadAt: []int{10}, wants: "x size=3", taken: "10 tcp", want: "x=10-12"},
		"but needs no pool":            {noPool: true, had: "x", hadAt: []int{15}, hadOn: "a", wants: "x", on: "b", want: "x=15", fresh: "nothing"},
		"spare numbers widen too": {
			rule: perProtocol, contiguous: true, had: "x; z", hadAt: []int{10, 12}, spare: []ports.Block{ports.One(11)}, wants: "x protocol=udp; z", taken: "11 udp",
			problem: "contiguous: includes port 11, which belongs to a neighbour",
		},

		"unknown addresses take an unused number": {rule: perAddress, wants: "x", on: "?", taken: "10-18 tcp b", want: "x=19", fresh: "x=19 tcp[] picked unsure"},
		"or wait for the apply":                   {rule: perAddress, wants: "x", on: "?", taken: "10-19 tcp b", want: "?"},
		"unless no address has room":              {rule: perAddress, wants: "x", on: "?", taken: "10-19 tcp", problem: "ports.x: 10 taken, 0 free"},
		"a pin may yet be free":                   {rule: perAddress, wants: "x pin=15", on: "a ?", taken: "15 tcp b", want: "x=15", fresh: "x=15 tcp[] unsure"},
		"not on a known address":                  {rule: perAddress, wants: "x pin=15", on: "b ?", taken: "15 tcp b", problem: "ports.x: a neighbour on b"},
		"nor beside every address":                {rule: perAddress, wants: "x pin=15", on: "?", taken: "15 tcp", problem: "ports.x: belongs to a neighbour"},
		"an unknown protocol's pick":              {rule: perProtocol, wants: "x protocol=?", taken: "10 sctp", want: "x=11"},
		"an unknown protocol's pin":               {rule: perProtocol, wants: "x protocol=? pin=10", taken: "10 tcp,udp", want: "x=10"},
		"unless every protocol is taken":          {rule: perProtocol, wants: "x protocol=? pin=10", taken: "10 tcp; 10 udp,sctp", problem: "ports.x: belongs to"},
		"a range grows once it is sure": {
			rule: perProtocol, contiguous: true, had: "x", hadAt: []int{10}, wants: "x; y protocol=?", taken: "11 udp", want: "x=10 ?",
		},
		"a flat pool is sure of both": {wants: "x protocol=? pin=10", on: "?", taken: "10 udp b", problem: "ports.x: belongs to"},
	})
}

func TestAdvice(t *testing.T) {
	zoned := &allocator.Definition{Ports: "10-19", Static: "10", Roles: map[string]string{"admin": "18-19"}}
	const sharing = "ports.x: two applies. With unique_per = "
	runScenarios(t, map[string]scenario{
		"a full role": {pool: zoned, wants: "x role=admin", taken: "17-19 tcp", problem: `ports.x: 0 free. Role "admin" is full.`},
		"full roles":  {pool: zoned, roles: []string{"admin", "*"}, wants: "x", taken: "11-19 tcp", problem: `ports.x: Roles "admin" and "*" are full`},
		"no roles":    {wants: "x", taken: "10-19 tcp", problem: "ports.x: 0 free. The most"},
		"who has the role's numbers": {
			pool: zoned, wants: "x", taken: "10-19 tcp", problem: "ports.x: The most belong to the owners of 11-17. Widen its ports, or free some: portplan workspaces",
		},

		"another host":     {wants: "x pin=15", on: "a", taken: "15 tcp b", problem: sharing + `["address"] on the pool`},
		"another protocol": {wants: "x pin=15", taken: "15 udp", problem: sharing + `["protocol"] on the pool`},
		"on top of a rule": {rule: perAddress, wants: "x pin=15", on: "a", taken: "15 udp a", problem: sharing + `["address", "protocol"] on the pool`},
		"one of each":      {wants: "x pin=15 size=2", on: "a", taken: "15 udp a; 16 tcp b", problem: sharing + `["address", "protocol"] on the pool`},
		"for a follower":   {wants: "a pin=14; x follows=a offset=1", taken: "15 udp", problem: `ports.x.offset: the offset. With unique_per = ["protocol"]`},
	})
	if _, problems := (scenario{wants: "x pin=15", on: "a", taken: "15 tcp a"}).allocate(t); strings.Contains(problems[0].Detail, "unique_per") {
		t.Errorf("no rule would help, yet: %s", problems[0].Detail)
	}
}

func TestShapes(t *testing.T) {
	zoned := &allocator.Definition{Ports: "10-19,110-119", Static: "110-119", Roles: map[string]string{"admin": "18-19"}, Strategy: "lowest"}
	const redis = "client; bus follows=client offset=100"
	runScenarios(t, map[string]scenario{
		"align":                  {wants: "rtp size=2 align=4; a", want: "a=10 rtp=12-13"},
		"align under hash":       {pool: &allocator.Definition{Ports: "10-20"}, wants: "rtp size=4 align=2", want: "rtp=16-19"},
		"a pin that breaks it":   {noPool: true, wants: "rtp pin=11 align=2", problem: "ports.rtp.align: ports.rtp (11) does not start at a multiple of 2"},
		"a number that does":     {had: "rtp", hadAt: []int{11}, wants: "rtp align=2", problem: "ports.rtp.align: which has 11, and never moves"},
		"no aligned room":        {wants: "rtp align=8", taken: "16 tcp", problem: `ports.rtp: "rtp" must start at a multiple of 8`},
		"an unknown align waits": {wants: "rtp align=?; a", want: "a=10 ?"},

		"both must be free":           {pool: zoned, wants: redis, taken: "10,111 tcp", want: "bus=112 client=12", fresh: "client=12 tcp[] picked; bus=112 tcp[] picked"},
		"a pair is placed first":      {wants: "a; y; z follows=y offset=9", want: "a=11 y=10 z=19"},
		"a follower avoids its own":   {wants: "a; b follows=a offset=1 avoid=11", want: "a=11 b=12"},
		"only a follower is static":   {pool: zoned, wants: "a", preferred: map[string]int{"a": 115}, want: "a=10"},
		"a chain, and going down":     {wants: "c follows=b offset=-5; b follows=a offset=2; a", want: "a=13 b=15 c=10"},
		"one number, two protocols":   {wants: "https; quic follows=https protocol=udp", want: "https=10 quic=10"},
		"a pinned leader, no pool":    {noPool: true, wants: "client pin=6379; bus follows=client offset=10000", want: "bus=16379 client=6379"},
		"a pinned follower":           {pool: zoned, wants: "client; bus follows=client offset=100 pin=115", want: "bus=115 client=15"},
		"a follower moves with it":    {pool: zoned, had: redis, hadAt: []int{10, 110}, wants: "client pin=12; bus follows=client offset=100", want: "bus=112 client=12"},
		"a new leader comes to it":    {had: "b", hadAt: []int{17}, wants: "a size=2; b follows=a offset=2", want: "a=15-16 b=17"},
		"even onto a hold":            {had: "b", hadAt: []int{17}, wants: "a; b follows=a offset=2", held: "15 tcp", want: "a=15 b=17"},
		"or else the plan fails":      {had: "b", hadAt: []int{17}, wants: "a; b follows=a offset=2", taken: "15 tcp", problem: "ports.b.follows: pin it to 12"},
		"a new follows moves nothing": {had: "a; b", hadAt: []int{10, 17}, wants: "a; b follows=a offset=2", problem: "ports.b.follows: has 17, and following \"a\" would put it at 12"},
		"nor does a new offset":       {had: "a; b follows=a offset=7", hadAt: []int{10, 17}, wants: "a pin=10; b follows=a offset=2", problem: "ports.b.follows: pin it to 12"},
		"until it is pinned":          {had: "a; b", hadAt: []int{10, 17}, wants: "a; b follows=a offset=2 pin=12", want: "a=10 b=12"},
		"a new follower may be lost":  {pool: zoned, had: "client", hadAt: []int{10}, wants: redis, taken: "110 tcp", problem: `ports.bus.offset: Pin "client" to a number that leaves both free`},
		"its pin moves no leader": {
			pool: zoned, had: "client", hadAt: []int{10}, wants: "client; bus follows=client offset=100 pin=115",
			problem: "ports.bus.follows: following ports.client (which has 10, and never moves) puts it at 110",
		},
		"no room for the pair":            {wants: redis, problem: `ports.client: "bus" needs a free port of its role at offset 100 from "client"`},
		"a cycle":                         {noPool: true, wants: "a follows=b; b follows=c offset=1; c follows=b offset=1", problem: `ports.b.follows: the cycle has "b" and "c"`},
		"following itself":                {noPool: true, wants: "a follows=a offset=1", problem: "ports.a.follows: would come after itself"},
		"an offset past the end":          {noPool: true, wants: "a pin=60000; b follows=a offset=10000", problem: "ports.b.offset: gives 70000"},
		"an offset below 1":               {noPool: true, wants: "a pin=80; b follows=a offset=-80", problem: "ports.b.offset: gives 0"},
		"a leader below 1":                {noPool: true, wants: "a; b follows=a offset=100 pin=80", problem: "ports.a: puts it at -20"},
		"offsets that add up so":          {noPool: true, wants: "a; b follows=a offset=40000; c follows=b offset=40000", problem: "ports.c.offset: would span 80001 numbers"},
		"an offset inside a block":        {noPool: true, wants: "a size=4; b follows=a offset=3", problem: "ports.b.offset: falls on ports.a"},
		"an unknown offset":               {had: "k", hadAt: []int{15}, wants: "a; b follows=a offset=?; c; k; l follows=k offset=?", want: "c=10 k=15 ?"},
		"an unknown pin may keep its own": {had: "k", hadAt: []int{10}, wants: "a; k pin=?", taken: "11-19 tcp", problem: "ports.a: 9 taken, 1 in this plan"},
		"an unknown follows":              {had: "k", hadAt: []int{15}, wants: "a; b follows=?; k", want: "k=15 ?"},

		"a role for one port":         {pool: zoned, wants: "play; console role=admin", want: "console=18 play=10"},
		"it is served first":          {pool: zoned, roles: []string{"admin", "*"}, wants: "a; z role=admin", taken: "19 tcp", want: "a=10 z=18"},
		"a pin outside it":            {pool: zoned, wants: "console role=admin pin=12", problem: `ports.console: the port's role is "admin"`},
		"an unknown role":             {pool: zoned, wants: "console role=admn", problem: `ports.console.role: Did you mean "admin"?`},
		"on a port that has a number": {pool: zoned, had: "x", hadAt: []int{10}, wants: "x role=admn", problem: "ports.x.role: is not in the pool"},
		"a role moves no port":        {pool: zoned, had: "x", hadAt: []int{10}, wants: "x role=admin", want: "x=10", problem: "ports.x.role: pin it to one of 18-19"},
		"nor does losing the role":    {had: "x role=admin", hadAt: []int{18}, wants: "x role=admin", want: "x=18"},

		"a range is aligned":                     {contiguous: true, wants: "a; rtp size=4 align=4; rtcp follows=rtp offset=4", want: "a=17 rtcp=16 rtp=12-15"},
		"a range spans roles":                    {pool: zoned, contiguous: true, wants: "a size=2; b role=admin", want: "a=16-17 b=18"},
		"a range grows aligned":                  {contiguous: true, had: "a", hadAt: []int{14}, wants: "a; rtp size=2 align=2", want: "a=14 rtp=12-13"},
		"or says why it cannot":                  {contiguous: true, had: "a", hadAt: []int{10}, wants: "a; rtp size=2 align=2", problem: "ports.rtp: above it, 11 is not a multiple of 2"},
		"an offset breaks a range":               {contiguous: true, wants: "a; b follows=a offset=2", problem: "contiguous: Add ports to fill the gaps"},
		"unless a port fills it":                 {contiguous: true, wants: "a; y; z follows=y offset=2", want: "a=11 y=10 z=12"},
		"others go between aligned ones":         {contiguous: true, wants: "a align=2; b align=2; c; d", taken: "10 tcp", want: "a=12 b=14 c=13 d=15"},
		"aligns need not be equal":               {contiguous: true, wants: "a align=3; b align=2", want: "a=15 b=16"},
		"a block does not fit a narrow gap":      {contiguous: true, wants: "a size=2; b; y; z follows=y offset=2", want: "a=13-14 b=11 y=10 z=12"},
		"earlier picks that overlap are dropped": {contiguous: true, wants: "a; b", preferred: map[string]int{"a": 14, "b": 14}, want: "a=10 b=11"},
		"the largest port grows a range first":   {contiguous: true, had: "x", hadAt: []int{14}, wants: "a; b size=2; x", taken: "12,17 tcp", want: "a=13 b=15-16 x=14"},
		"a range with an unknown size waits":     {contiguous: true, wants: "a; b size=?", want: "?"},
		"or none can":                            {contiguous: true, wants: "a align=2; b align=2", problem: "contiguous: Add ports to fill the gaps"},
	})
}

func TestRenames(t *testing.T) {
	at := []int{15, 17}
	runScenarios(t, map[string]scenario{
		"equal keys":                     {had: "old", hadAt: at, wants: "new", want: "new=15", fresh: "nothing"},
		"beside a new port":              {had: "old to=80", hadAt: at, wants: "a to=81; new to=80", want: "a=10 new=15"},
		"two at once":                    {had: "a to=80; b to=81", hadAt: at, wants: "x to=81; y to=80", want: "x=17 y=15"},
		"other keys":                     {had: "old to=80", hadAt: at, wants: "new to=81", want: "new=10", problem: `ports.new: pin = 15 for the former "old"`},
		"the pin keeps it":               {had: "old to=80", hadAt: at, wants: "new to=81 pin=15", want: "new=15"},
		"another pin is meant":           {had: "old to=80", hadAt: at, wants: "new to=81 pin=12", want: "new=12"},
		"a port only goes":               {had: "a; b to=80", hadAt: at, wants: "a", want: "a=15"},
		"a follower is not lost":         {had: "a; b follows=a offset=2", hadAt: at, wants: "n to=80; x; y follows=x offset=2", want: "n=10 x=15 y=17"},
		"nor is a moved port that waits": {noPool: true, moved: true, had: "old", hadAt: at, wants: "n to=80; new", want: "?"},
		"with no pool":                   {noPool: true, had: "old", hadAt: at, wants: "new", want: "new=15"},
		"into another pool":              {moved: true, had: "old", hadAt: at, wants: "new", want: "new=15"},
		"a leader and follower":          {had: "a; b follows=a offset=2", hadAt: at, wants: "x; y follows=x offset=2", want: "x=15 y=17", fresh: "nothing"},
		"two may be the new name":        {had: "old", hadAt: at, wants: "x; y", want: "x=10 y=11", problem: `ports: pin = 15 for the former "old"`},
		"two may be the old name":        {had: "a; b", hadAt: at, wants: "x", want: "x=10", problem: `ports.x: pin = 15 for the former "a" and pin = 17 for the former "b"`},
		"the advised pin works":          {had: "old", hadAt: at, wants: "x; y pin=15", want: "x=10 y=15"},
		"and pairs off the others":       {had: "a; b", hadAt: at, wants: "x; y pin=15", want: "x=17 y=15"},
		"unknown names wait":             {had: "old", hadAt: at, wants: "new", partial: true, want: "?"},
		"unknown keys wait":              {had: "old", hadAt: at, wants: "x; y to=?; z to=1", taken: "10-14 tcp", want: "z=16 ?", problem: `ports.z: pin = 15 for the former "old"`},
	})
}

func TestARenamedPinKeepsItsRoleWithNoPool(t *testing.T) {
	result, problems := scenario{noPool: true, had: "old pin=15", hadAt: []int{15}, wants: "new pin=15"}.allocate(t)
	if role := result.Grants["new"].Role; role != "old" || len(problems)+len(result.Fresh) > 0 {
		t.Errorf("the role is %q, with fresh %v: %v", role, result.Fresh, problems)
	}
}

func TestMovingToAnotherPool(t *testing.T) {
	zoned := &allocator.Definition{Ports: "10-19", Static: "15", Exclude: "16", Roles: map[string]string{"gpu": "17"}, Strategy: "lowest"}
	moved := func(s scenario, from ...int) scenario {
		s.moved, s.hadAt, s.wants = true, from, cmp.Or(s.wants, "x")
		s.had = cmp.Or(s.had, s.wants)
		return s
	}
	const threePorts = "a; b; c"
	runScenarios(t, map[string]scenario{
		"a free number stays":  moved(scenario{want: "x=14", fresh: "x=14 tcp[] kept"}, 14),
		"a static one":         moved(scenario{pool: zoned, want: "x=15"}, 15),
		"a held one":           moved(scenario{held: "14 tcp", want: "x=14"}, 14),
		"a promised one":       moved(scenario{promised: "14 tcp", want: "x=14"}, 14),
		"one on another host":  moved(scenario{rule: perAddress, on: "a", taken: "14 tcp b", want: "x=14"}, 14),
		"before any new pick":  moved(scenario{had: "x", wants: "a size=2; x", want: "a=11-12 x=10"}, 10),
		"over an earlier pick": moved(scenario{preferred: map[string]int{"x": 12}, want: "x=14"}, 14),

		"not outside the pool": moved(scenario{want: "x=10", problem: "ports.x: port 80 is outside its ports"}, 80),
		"not excluded":         moved(scenario{pool: zoned, want: "x=10", problem: "ports.x: port 16 is excluded"}, 16),
		"not in another role":  moved(scenario{pool: zoned, want: "x=10", problem: `ports.x: port 17 is in role "gpu"`}, 17),
		"not taken":            moved(scenario{taken: "14 tcp", want: "x=10", problem: "ports.x: port 14 belongs to a neighbour"}, 14),
		"and so at the apply":  moved(scenario{repeated: true, preferred: map[string]int{"x": 12}, want: "x=12", problem: "ports.x: picked 12 instead"}, 14),
		"not its own pin's":    moved(scenario{had: "x", wants: "x; y pin=14", want: "x=10 y=14", problem: "ports.x: another of its ports needs 14"}, 14),
		"not without its pair": moved(scenario{wants: "x; y follows=x offset=3", taken: "17 tcp", want: "x=10 y=13", problem: "ports.x: port 17 belongs"}, 14, 17),
		"not out of line":      moved(scenario{had: "x", wants: "x align=5", want: "x=10", problem: "ports.x: 14 is not a multiple of 5"}, 14),
		"nor spare ones":       moved(scenario{pool: zoned, contiguous: true, had: "a size=5", wants: "b pin=14; c pin=18", problem: "contiguous: includes 15-17, which the pool cannot give"}, 14),
		"not one to avoid":     moved(scenario{wants: "x avoid=14", want: "x=10", problem: "ports.x: another of its ports needs 14"}, 14),
		"growth moves nothing": moved(scenario{had: "x", wants: "x size=2", taken: "15 tcp", problem: "ports.x: can keep 14 in the pool, but cannot grow there"}, 14),
		"a pin is checked":     moved(scenario{wants: "x pin=14", taken: "14 tcp", problem: "ports.x: port 14 belongs to a neighbour"}, 14),

		"an unknown pool":   moved(scenario{noPool: true, want: "?"}, 14),
		"unknown addresses": moved(scenario{rule: perAddress, on: "?", had: "x size=2", wants: "x size=2; y", taken: "11 tcp b", want: "y=12 ?"}, 10),

		"a range and its spare": moved(scenario{
			contiguous: true, had: threePorts, wants: "a; c", want: "a=14 c=16 spare=15", fresh: "a=14 tcp[] kept; c=16 tcp[] kept; =15 tcp[]",
		}, 14, 15, 16),
		"part of a range": moved(scenario{contiguous: true, wants: threePorts, want: "a=18 b=19 c=17", problem: "ports.c: outside its ports"}, 18, 19, 20),
	})

	result, problems := moved(scenario{contiguous: true, wants: threePorts, taken: "15 tcp"}, 14, 15, 16).allocate(t)
	if got := describe(result.Holding); got != "a=10 b=11 c=12" || problems.Failed() || len(problems) != 3 {
		t.Errorf("a range that is cut in two became %s: %v", got, problems)
	}
	if result, _ := moved(scenario{}, 14).allocate(t); result.Grants["x"].Role != allocator.DefaultRole {
		t.Errorf("a number that was kept has its former pool's role: %v", result.Grants)
	}
}

func TestAMovedRangeThatWasPickedAnewIsSoAtApply(t *testing.T) {
	s := scenario{moved: true, contiguous: true, had: "a; b; c", hadAt: []int{14, 15, 16}, wants: "a; b; c", taken: "15 tcp"}
	planned, _ := s.allocate(t)
	s.taken, s.repeated, s.preferred = "", true, startsOf(planned)
	if applied, _ := s.allocate(t); describe(applied.Holding) != "a=10 b=11 c=12" || describe(planned.Holding) != "a=10 b=11 c=12" {
		t.Errorf("%s became %s", describe(planned.Holding), describe(applied.Holding))
	}
}
