package allocator

import "cmp"

// Keys is what the user wrote for a port, apart from its name. A port that is
// added is taken for a dropped one if their keys, sizes and protocols are equal.
// A key that has its default is zero. Ledgers store Keys.
type Keys struct {
	Pin           int    `json:"pin,omitempty"`
	ContainerPort int    `json:"container_port,omitempty"`
	Size          int    `json:"size,omitempty"`
	Loopback      bool   `json:"loopback,omitempty"`
	Sidecar       bool   `json:"sidecar,omitempty"`
	Align         int    `json:"align,omitempty"`
	Follows       string `json:"follows,omitempty"`
	Offset        int    `json:"offset,omitempty"`
	Role          string `json:"role,omitempty"`
	// Target is empty if it is the port's own name. So a service's http = {} is
	// equal both to web = {} and to web = { target = "http" }.
	Target string `json:"target,omitempty"`

	// AddedAs says what the port is for, if another port or a check added it.
	AddedAs string `json:"added_as,omitempty"`
	// TieBreak need not be equal. It pairs off ports that are otherwise alike.
	TieBreak int `json:"tie_break,omitempty"`
}

// keyComparisons are the forms in which keys are compared, the most telling first.
var keyComparisons = []func(keys Keys, portName string) Keys{
	func(keys Keys, portName string) Keys {
		keys.Target, keys.TieBreak = cmp.Or(keys.Target, portName), 0
		return keys
	},
	func(keys Keys, _ string) Keys { return keys },
	func(keys Keys, _ string) Keys {
		keys.TieBreak = 0
		return keys
	},
}
