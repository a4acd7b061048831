package plandiff

import (
	"cmp"
	"slices"
)

// compare finds each resource's successor, and then each port's.
func compare(before, after []*Resource) []Change {
	type key struct{ address, deposed, kind, pool, name string }
	resources := matching[*Resource]{before: before, after: after}
	match(&resources, func(r *Resource) (key, bool) { return key{r.Address, r.deposed, r.kind, r.Pool, r.name}, true })
	// A claim goes by its name, so it survives a change of address that has no moved block.
	match(&resources, func(r *Resource) (key, bool) { return key{kind: r.kind, pool: r.Pool, name: r.name}, r.name != "" })
	match(&resources, func(r *Resource) (key, bool) { return key{address: r.Address, deposed: r.deposed}, true })

	var changes []Change
	for _, pair := range resources.pairs {
		changes = append(changes, compareResource(pair.before, pair.after)...)
	}
	return append(changes, compareStrangers(resources.before, resources.after)...)
}

func compareResource(before, after *Resource) []Change {
	m := matching[*Port]{before: before.ports, after: after.ports}
	match(&m, func(p *Port) (string, bool) { return p.Name, true })
	// A renamed port keeps its number. In a table, a new name that gets an old one's number is another user.
	match(&m, func(p *Port) (int, bool) { return p.Block.Start, p.Known() && p.kind != table })

	changes := changed(m)
	// A port that is gone may be one of the unknown ones, under a new name.
	undecided := slices.ContainsFunc(m.after, func(p *Port) bool { return !p.Known() })
	for i, change := range changes {
		if change.Action == Freed && undecided {
			changes[i].Action = Unknown
		}
	}
	return changes
}

// compareStrangers covers the resources that are only destroyed, or only created. A port
// with the same names and number in one of each is kept, as when a table's address changes.
func compareStrangers(destroyed, created []*Resource) []Change {
	var m matching[*Port]
	for _, r := range destroyed {
		m.before = append(m.before, r.ports...)
	}
	for _, r := range created {
		m.after = append(m.after, r.ports...)
	}
	type key struct {
		kind, owner, name string
		start             int
	}
	match(&m, func(p *Port) (key, bool) { return key{p.kind, p.name, p.Name, p.Block.Start}, p.Known() })
	return changed(m)
}

// changed returns a change for each port that is not paired with its like.
func changed(m matching[*Port]) []Change {
	var changes []Change
	for _, pair := range m.pairs {
		if action, differs := actionBetween(pair.before, pair.after); differs {
			changes = append(changes, Change{action, pair.before, pair.after})
		}
	}
	for _, port := range m.before {
		changes = append(changes, Change{Action: Freed, Before: port})
	}
	for _, port := range m.after {
		action := Added
		if port.namesUnknown {
			action = Unknown
		}
		changes = append(changes, Change{Action: action, After: port})
	}
	return changes
}

func actionBetween(before, after *Port) (action Action, differs bool) {
	used, owned := cmp.Compare(after.Block.Size, before.Block.Size), cmp.Compare(after.Owned, before.Owned)
	switch {
	case !after.Known():
		return Unknown, true
	case after.Block.Start != before.Block.Start:
		return Moved, true
	case used < 0 || owned < 0:
		return Shrunk, true
	}
	return Grown, used > 0 || owned > 0
}

// matching pairs things from before a plan with things after it. Its before and after are those not yet paired.
type matching[T any] struct {
	pairs         []pair[T]
	before, after []T
}

type pair[T any] struct{ before, after T }

// match pairs those that have a key, and the same one.
func match[T comparable, K comparable](m *matching[T], keyOf func(T) (key K, has bool)) {
	waiting := map[K][]T{}
	for _, item := range m.after {
		if key, has := keyOf(item); has {
			waiting[key] = append(waiting[key], item)
		}
	}
	paired := map[T]bool{}
	for _, item := range m.before {
		if key, has := keyOf(item); has && len(waiting[key]) > 0 {
			successor := waiting[key][0]
			waiting[key] = waiting[key][1:]
			m.pairs = append(m.pairs, pair[T]{item, successor})
			paired[item], paired[successor] = true, true
		}
	}
	isPaired := func(item T) bool { return paired[item] }
	m.before = slices.DeleteFunc(slices.Clone(m.before), isPaired)
	m.after = slices.DeleteFunc(slices.Clone(m.after), isPaired)
}
