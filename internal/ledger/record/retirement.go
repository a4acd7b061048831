package record

// Ending is why a token no longer has a claim.
type Ending string

// The endings.
const (
	// Deleted claims were destroyed. So were those with any ending that is not listed here.
	Deleted Ending = "deleted"
	// EndedByTakeover claims live on under another token, in another state.
	EndedByTakeover Ending = "imported"
	// EndedByRelease claims were freed by the portplan command.
	EndedByRelease Ending = "released"
	Moved          Ending = "moved"
)

// Retirement tells a state whose claim has ended from one that the ledger has lost.
type Retirement struct {
	Owner
	Ending   Ending `json:"ending"`
	Revision int    `json:"revision,omitempty"`
	// By is the workspace that ended the claim.
	By string `json:"by,omitempty"`
	// Heir is the name of the resource that replaces it, if any.
	Heir string `json:"heir,omitempty"`
	// To is the pool that it moved to.
	To string `json:"to,omitempty"`
	// At is the identity's time.
	At    int64 `json:"at,omitempty"`
	Order int   `json:"order"`
}

// Retired has the claims that have ended, by token.
func (p *Pool) Retired() map[string]Retirement { return p.retired }

// LastRetirement returns how the latest claim of a name ended, or the zero value. It reads them all.
func (p *Pool) LastRetirement(owner Owner) Retirement {
	var last Retirement
	for _, r := range p.retired {
		if r.Owner == owner && r.Order >= last.Order {
			last = r
		}
	}
	return last
}

// RenamedTo returns the new name of a pool that has left this one, or "".
func (p *Pool) RenamedTo() string {
	if p.Definition() != nil {
		return ""
	}
	return p.LastRetirement(p.Owner()).To
}
