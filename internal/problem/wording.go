package problem

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

const (
	longestList  = 20
	longestQuote = 260
)

// Join lists items in a sentence, and counts those past the first twenty.
func Join(items []string) string {
	if len(items) > longestList {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longestList], ", "), len(items)-longestList)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// JoinQuoted is Join for names.
func JoinQuoted(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return Join(quoted)
}

// Quote quotes a user's text, cut short if it is longer than any valid name.
func Quote(text string) string {
	if len(text) > longestQuote {
		return fmt.Sprintf("%.40q...", text)
	}
	return strconv.Quote(text)
}

// Count writes "1 port" or "2 ports".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Suggest returns ` Did you mean "x"?` for the candidate nearest to word, or
// nothing if none is near.
func Suggest(word string, candidates []string) string {
	if len(word) > longestQuote {
		return ""
	}
	nearest, best := "", 0.45
	for _, candidate := range candidates {
		if score := levenshtein.Match(strings.ToLower(word), strings.ToLower(candidate), nil); score > best {
			nearest, best = candidate, score
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", nearest)
}
