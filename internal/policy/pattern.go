package policy

import (
	"iter"
	"slices"
	"strings"
)

// Match reports whether a pattern matches the whole of a text. In a pattern, * is any
// text, even none or one with "/", and every other character stands for itself.
func Match(pattern, text string) bool {
	prefix, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return prefix == text
	}
	text, found := strings.CutPrefix(text, prefix)
	for found {
		var part string
		part, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(text, part)
		}
		// The first place for a part leaves the most text for the parts after it.
		_, text, found = strings.Cut(text, part)
	}
	return false
}

// listing is a pattern that a team lists.
type listing struct{ team, pattern string }

// patternIndex files patterns under their text before the first *, so that
// a search does not try the patterns of every team. The zero value is empty.
type patternIndex struct {
	byPrefix map[string][]listing
	// lengths has the length of each prefix, once.
	lengths []int
}

func (x *patternIndex) add(l listing) {
	prefix, _, _ := strings.Cut(l.pattern, "*")
	if x.byPrefix == nil {
		x.byPrefix = map[string][]listing{}
	}
	x.byPrefix[prefix] = append(x.byPrefix[prefix], l)
	if !slices.Contains(x.lengths, len(prefix)) {
		x.lengths = append(x.lengths, len(prefix))
	}
}

// matching yields the listings whose pattern matches a text.
func (x *patternIndex) matching(text string) iter.Seq[listing] {
	return func(yield func(listing) bool) {
		for _, length := range x.lengths {
			if length > len(text) {
				continue
			}
			for _, l := range x.byPrefix[text[:length]] {
				if Match(l.pattern, text) && !yield(l) {
					return
				}
			}
		}
	}
}

// teamsOf returns the teams of some listings, sorted and each once.
func teamsOf(listings []listing) []string {
	teams := make([]string, len(listings))
	for i, l := range listings {
		teams[i] = l.team
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}
