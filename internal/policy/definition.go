// Package policy has the rules that a pool sets for those who share it: teams with
// their names, roles and quotas, the protocols, and the required labels. It is pure.
//
// Every rule refuses only what is new, so a tighter rule takes nothing away.
// Policy.Outside lists what an owner has kept that way.
package policy

// Definition is a pool's rules as its owner wrote them. Ledgers store it.
type Definition struct {
	// Protocols lists what the pool's ports may carry. Empty allows all.
	Protocols []string `json:"protocols,omitempty"`
	// RequiredLabels lists the label keys that each app and service must have.
	RequiredLabels []string        `json:"required_labels,omitempty"`
	Teams          map[string]Team `json:"teams,omitempty"`
}

// Team is a group of workspaces, with what is theirs alone and how much they may have.
type Team struct {
	// Workspaces and Names are patterns, in which * is any text.
	Workspaces []string `json:"workspaces"`
	Roles      []string `json:"roles,omitempty"`
	Names      []string `json:"names,omitempty"`
	// MaxPorts and MaxPortsPerWorkspace are nil for no quota.
	MaxPorts             *int `json:"max_ports,omitempty"`
	MaxPortsPerWorkspace *int `json:"max_ports_per_workspace,omitempty"`
}

// Empty reports whether the definition sets no rule.
func (d Definition) Empty() bool {
	return len(d.Protocols) == 0 && len(d.RequiredLabels) == 0 && len(d.Teams) == 0
}
