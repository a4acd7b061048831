package source

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// CheckSpelling refuses a key that is nearly one of the known keys, because the
// port it was meant to set would be lost. Other unknown keys are let be.
func (f *File) CheckSpelling(at int, key string, known ...string) {
	if slices.Contains(known, key) {
		return
	}
	for _, candidate := range known {
		if isSlipFor(key, candidate) {
			f.Errorf(at, "%q is not a setting here; write %q", key, candidate)
		}
	}
}

// isSlipFor allows another letter case, a plural, and a wrong letter for each six.
func isSlipFor(typed, word string) bool {
	const lettersPerSlip = 6
	typed, word = strings.TrimSuffix(typed, "s"), strings.TrimSuffix(word, "s")
	slips := len(word) / lettersPerSlip
	if len(typed) > len(word)+slips || len(typed) < len(word)-slips {
		return false
	}
	return levenshtein.Distance(strings.ToLower(typed), strings.ToLower(word), nil) <= slips
}
