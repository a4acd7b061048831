package allocator

import (
	"maps"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Strategy says where the search for a free number starts.
type Strategy string

const (
	// Hash starts from a hash of the owner and the port's name, so that
	// environments tend to agree, and packs blocks from the top of the pool.
	Hash Strategy = "hash"
	// Lowest takes the lowest free numbers.
	Lowest Strategy = "lowest"
)

// DefaultRole is the role of every port that is given no other.
const DefaultRole = "*"

// Definition is a pool as its owner wrote it. Ledgers store it.
type Definition struct {
	Ports    string            `json:"ports"`
	Static   string            `json:"static,omitempty"`
	Exclude  string            `json:"exclude,omitempty"`
	Roles    map[string]string `json:"roles,omitempty"`
	Strategy string            `json:"strategy,omitempty"`
	// UniquePer lists "address", "protocol", both or neither.
	UniquePer []string `json:"unique_per,omitempty"`
}

// Pool is a checked Definition. It never changes.
type Pool struct {
	label     string
	ports     ports.Set
	static    ports.Set
	exclude   ports.Set
	usable    ports.Set
	pickable  ports.Set
	roles     map[string]role
	strategy  Strategy
	uniquePer UniquePer
}

type role struct {
	ports ports.Set
	// automatic is the ports that are not static. Hashes range over it, so
	// that excluding a port does not shift every other pick.
	automatic domain
	// rounds has what each round of a search leaves of automatic.
	rounds []domain
}

// domain is numbers that hashes range over. It does not depend on what others
// have, so that one pick does not shift the rest.
type domain struct {
	ports.Set
	count int
}

func domainOf(set ports.Set) domain { return domain{set, set.Len()} }

// NewPool checks a definition. Messages call the pool by label, such as `pool "nodes"`.
func NewPool(label string, definition Definition) (*Pool, problem.List) {
	var problems problem.List
	pool := &Pool{
		label:     label,
		ports:     ParseRanges(&problems, problem.Path{"ports"}, definition.Ports),
		static:    ParseRanges(&problems, problem.Path{"static"}, definition.Static),
		exclude:   ParseRanges(&problems, problem.Path{"exclude"}, definition.Exclude),
		strategy:  input.Keyword(&problems, problem.Path{"strategy"}, maybe.Known(definition.Strategy), Hash, Lowest).Value,
		roles:     map[string]role{},
		uniquePer: parseUniquePer(&problems, definition.UniquePer),
	}
	if problems.Failed() {
		return nil, problems
	}
	pool.checkInside(&problems, problem.Path{"static"}, pool.static)
	pool.usable = pool.ports.Minus(pool.exclude)
	pool.pickable = pool.usable.Minus(pool.static)
	pool.addRoles(&problems, definition.Roles)
	if problems.Failed() {
		return nil, problems
	}
	return pool, nil
}

func parseUniquePer(problems *problem.List, items []string) UniquePer {
	var rule UniquePer
	at := problem.Path{"unique_per"}
	for _, item := range items {
		if strings.TrimSpace(item) == "" {
			problems.Errorf(at, "Invalid unique_per", `An item is empty. List "address", "protocol", both or neither.`)
			continue
		}
		word := input.Keyword(problems, at, maybe.Known(item), "address", "protocol")
		rule.Address = rule.Address || word.Value == "address"
		rule.Protocol = rule.Protocol || word.Value == "protocol"
	}
	return rule
}

// ParseRanges reads range text, and reports what is wrong with it at a path.
func ParseRanges(problems *problem.List, at problem.Path, text string) ports.Set {
	set, err := ports.Parse(text)
	if err != nil {
		problems.Errorf(at, "Invalid port ranges", "In %s, %v.", at, err)
	}
	return set
}

func (p *Pool) checkInside(problems *problem.List, at problem.Path, set ports.Set) {
	if outside := set.Minus(p.ports); !outside.Empty() {
		problems.Errorf(at, "Ports outside the pool",
			"%s names %s, which the pool does not have. Add them to ports, or remove them here.", at, describeRuns(outside))
	}
}

func (p *Pool) addRoles(problems *problem.List, texts map[string]string) {
	var reserved ports.Set
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		at := problem.Path{"roles", name}
		if name == DefaultRole {
			problems.Errorf(at, "Invalid role", "Role %q is whatever no other role has. Remove this entry.", DefaultRole)
			continue
		}
		input.NestedName(problems, at, maybe.Known(name))
		set := ParseRanges(problems, at, texts[name])
		p.checkInside(problems, at, set)
		if shared := set.Intersect(reserved); !shared.Empty() {
			problems.Errorf(at, "Port in two roles", "Roles %q and %q both have %s. Give each port one role.",
				p.RoleOf(shared.Span().Start), name, describeRuns(shared))
			continue
		}
		reserved = reserved.Union(set)
		p.addRole(name, set)
	}
	p.addRole(DefaultRole, p.ports.Minus(reserved))
}

func (p *Pool) addRole(name string, set ports.Set) {
	r := role{ports: set, automatic: domainOf(set.Minus(p.static))}
	for _, leftOut := range p.takenLast() {
		r.rounds = append(r.rounds, domainOf(r.automatic.Minus(leftOut)))
	}
	p.roles[name] = r
}

// Ports returns every number in the pool, excluded ones too.
func (p *Pool) Ports() ports.Set { return p.ports }

// Usable returns the numbers that the pool may give out.
func (p *Pool) Usable() ports.Set { return p.usable }

// Pickable returns the numbers that the pool may give out unasked.
func (p *Pool) Pickable() ports.Set { return p.pickable }

// Strategy returns how the pool picks.
func (p *Pool) Strategy() Strategy { return p.strategy }

// Static returns the numbers that go only to those who ask for them.
func (p *Pool) Static() ports.Set { return p.static }

// Excluded returns the numbers of the pool that go to nobody new.
func (p *Pool) Excluded() ports.Set { return p.exclude.Intersect(p.ports) }

// Roles returns the numbers of each role, DefaultRole included.
func (p *Pool) Roles() map[string]ports.Set {
	sets := make(map[string]ports.Set, len(p.roles))
	for name, role := range p.roles {
		sets[name] = role.ports
	}
	return sets
}

// UniquePer returns the pool's rule for sharing numbers. A nil pool shares none.
func (p *Pool) UniquePer() UniquePer {
	if p == nil {
		return UniquePer{}
	}
	return p.uniquePer
}

// RoleOf returns a number's role, or "" if it is outside the pool.
func (p *Pool) RoleOf(number int) string {
	for name, role := range p.roles {
		if role.ports.Has(number) {
			return name
		}
	}
	return ""
}

// inRoles returns the numbers that have any of one or more roles, with or
// without the static ones.
func (p *Pool) inRoles(names []string, static bool) ports.Set {
	numbersOf := func(name string) ports.Set {
		if static {
			return p.roles[name].ports
		}
		return p.roles[name].automatic.Set
	}
	set := numbersOf(names[0])
	for _, name := range names[1:] {
		set = set.Union(numbersOf(name))
	}
	return set
}

func describeRuns(set ports.Set) string {
	if set.Empty() {
		return "no ports"
	}
	return problem.Join(set.Runs())
}
