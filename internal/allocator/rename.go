package allocator

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// renameKey is equal for two ports that may be one port under two names.
type renameKey struct {
	keys      Keys
	size      int
	protocols ports.Protocols
}

// renameCandidates is the dropped and the added ports that have one renameKey.
type renameCandidates struct {
	dropped []string
	added   []*Want
}

// followRenames gives an added want the grant of a dropped name, where the two
// are alike and neither is like another.
func (a *allocation) followRenames() {
	dropped := a.droppedGrants()
	if len(dropped) == 0 {
		return
	}
	a.request.Wants, a.previous = slices.Clone(a.request.Wants), maps.Clone(a.previous)
	if a.request.WantsUnknown || slices.ContainsFunc(a.addedWants(), renameKeyUnknown) {
		a.postponeRenames(dropped)
		return
	}
	for _, form := range keyComparisons {
		for _, alike := range a.findRenameCandidates(dropped, form) {
			if len(alike.dropped) == 1 && len(alike.added) == 1 {
				a.previous[alike.added[0].Name] = dropped[alike.dropped[0]]
			}
			for _, name := range alike.dropped {
				delete(dropped, name)
			}
		}
	}
}

// droppedGrants returns the grants that may have been renamed: no want has
// their name or pins their numbers.
func (a *allocation) droppedGrants() map[string]Grant {
	if !a.request.FollowRenames {
		return nil
	}
	dropped := maps.Clone(a.previous)
	for _, want := range a.request.Wants {
		delete(dropped, want.Name)
	}
	if len(dropped) == 0 {
		return nil
	}
	var pinned byProtocol
	for _, want := range a.request.Wants {
		if want.Number.Value != 0 {
			pinned.add(want.Protocols, ports.Block{Start: want.Number.Value, Size: max(want.Size.Value, 1)})
		}
	}
	maps.DeleteFunc(dropped, func(_ string, grant Grant) bool { return pinned.touches(grant.Protocols, grant.Block) })
	return dropped
}

// addedWants returns the wants that have no grant so far.
func (a *allocation) addedWants() []*Want {
	var added []*Want
	for i, want := range a.request.Wants {
		if _, had := a.previous[want.Name]; !had {
			added = append(added, &a.request.Wants[i])
		}
	}
	return added
}

func renameKeyUnknown(want *Want) bool {
	return want.Keys.Unknown || want.Size.Unknown || want.Protocols == 0
}

// findRenameCandidates returns the candidates of each renameKey that both a dropped
// and an added port have.
func (a *allocation) findRenameCandidates(dropped map[string]Grant, form func(Keys, string) Keys) []*renameCandidates {
	var found []*renameCandidates
	byKey := map[renameKey]*renameCandidates{}
	for _, name := range slices.Sorted(maps.Keys(dropped)) {
		grant := dropped[name]
		like := renameKey{form(grant.Keys, name), grant.Size, grant.Protocols}
		if byKey[like] == nil {
			byKey[like] = &renameCandidates{}
			found = append(found, byKey[like])
		}
		byKey[like].dropped = append(byKey[like].dropped, name)
	}
	for _, want := range a.addedWants() {
		if alike := byKey[renameKey{form(want.Keys.Value, want.Name), want.Size.Value, want.Protocols}]; alike != nil {
			alike.added = append(alike.added, want)
		}
	}
	return slices.DeleteFunc(found, func(alike *renameCandidates) bool { return len(alike.added) == 0 })
}

// postponeRenames leaves unknown the number of each want that may turn out to
// be a dropped port, and keeps other picks off that port's number.
func (a *allocation) postponeRenames(dropped map[string]Grant) {
	droppedKeys := map[Keys]bool{}
	for name, grant := range dropped {
		for _, form := range keyComparisons {
			droppedKeys[form(grant.Keys, name)] = true
		}
	}
	postponed := false
	for _, want := range a.addedWants() {
		mayMatch := want.Keys.Unknown
		for _, form := range keyComparisons {
			mayMatch = mayMatch || droppedKeys[form(want.Keys.Value, want.Name)]
		}
		if mayMatch && want.Number.Value == 0 {
			want.Number, postponed = maybe.Unknown[int](), true
		}
	}
	if postponed {
		for _, grant := range dropped {
			a.markUsed(grant.Protocols, grant.Block)
		}
	}
}

// warnOfLostNumbers warns if the owner gives up a port and gets a new one, since
// that may be a rename. It gives the pins that would keep the numbers.
func (a *allocation) warnOfLostNumbers() {
	var lost, pins []string
	dropped := a.droppedGrants()
	if len(dropped) == 0 {
		return
	}
	continued := a.continuedNumbers()
	for _, name := range slices.Sorted(maps.Keys(dropped)) {
		if grant := dropped[name]; !continued.touches(grant.Protocols, ports.One(grant.Start)) {
			lost = append(lost, name)
			pins = append(pins, fmt.Sprintf("%s = %d for the former %q", a.request.PinKey, grant.Start, name))
		}
	}
	var added []string
	var at problem.Path
	for _, want := range a.addedWants() {
		if maybe.Is(want.Number, 0) && want.Follows.Value == "" {
			added, at = append(added, want.Name), want.At
		}
	}
	if len(lost) == 0 || len(added) == 0 {
		return
	}
	if len(added) > 1 {
		at = at[:1]
	}
	a.problems.Warnf(at, "Renamed port may change its number",
		"This plan drops %s and adds %s, and their keys do not show that one was renamed to the other. "+
			"If it was, keep the number by setting it on the new name in ports: %s. The pin can go after one apply.",
		problem.JoinQuoted(lost), problem.JoinQuoted(added), problem.Join(pins))
}

// continuedNumbers returns the first number that each want gets or, if that is
// undecided, has.
func (a *allocation) continuedNumbers() *byProtocol {
	var numbers byProtocol
	for _, want := range a.request.Wants {
		grant, decided := a.result.Grants[want.Name]
		if !decided {
			grant = a.previous[want.Name]
		}
		if grant.Size > 0 {
			numbers.add(grant.Protocols, ports.One(grant.Start))
		}
	}
	return &numbers
}
