// Package labels matches selectors against labels that are wholly known.
package labels

// Match reports whether labels has every key of a selector, with its value.
func Match(selector, labels map[string]string) bool {
	for key, want := range selector {
		if got, present := labels[key]; !present || got != want {
			return false
		}
	}
	return true
}
