package record

import "github.com/portplan/terraform-provider-portplan/internal/problem"

// State is what a workspace's state says of a resource.
type State struct {
	// Pool is "" for a resource that has none.
	Pool string
	Owner
	// Token is empty from an import until the next apply.
	Token    string
	Revision int
	// Private is what the ledger last returned for Terraform to keep.
	Private []byte
	// Deposed has the tokens of the objects that this one replaces and that are not
	// destroyed yet. Only a whole state shows them.
	Deposed []string
	// Contents is called only when the ledger cannot speak for the resource.
	Contents func() (Contents, error)
}

// Claim returns the claim that the state describes, or nil after an error.
func (s State) Claim(problems *problem.List) *Claim {
	contents, err := s.Contents()
	if err != nil {
		problems.Errorf(nil, "Invalid state", "In the state of %s, %v. If the state was edited by hand, restore it.", s.Owner, err)
		return nil
	}
	return &Claim{Owner: s.Owner, Token: s.Token, Revision: s.Revision, Contents: contents}
}

// Status is how a resource's state compares with the ledger.
type Status int

// The statuses.
const (
	Current Status = iota
	// Outdated state has missed a later revision of its claim.
	Outdated
	// Missing means that the ledger lacks what the state records.
	Missing
	// Gone means that the claim was destroyed, released or moved to another pool.
	Gone
	// Taken means that the claim lives on in another state.
	Taken
)

// Ended reports whether the state no longer has a claim.
func (s Status) Ended() bool { return s == Gone || s == Taken }

// Compare returns the ledger's claim for a state, if it has one, and the state's status.
func (p *Pool) Compare(state State) (*Claim, Status) {
	if state.Token == "" {
		return p.compareImport(state)
	}
	claim := p.claims[state.Token]
	retirement, retired := p.retired[state.Token]
	switch {
	case claim != nil && claim.Revision == state.Revision:
		return claim, Current
	case claim != nil && claim.Revision > state.Revision:
		return claim, Outdated
	case !retired, retirement.Ending == Moved && retirement.Revision < state.Revision:
		return claim, Missing
	case retirement.Ending == EndedByTakeover:
		return nil, Taken
	}
	return nil, Gone
}

// compareImport goes by name, since an import has no token until it is applied.
func (p *Pool) compareImport(state State) (*Claim, Status) {
	claim := p.Named(state.Owner)
	switch {
	case claim != nil && claim.Revision == state.Revision:
		return claim, Current
	case claim != nil:
		return claim, Outdated
	case p.LastRetirement(state.Owner).Ending != "":
		return nil, Gone
	}
	return nil, Missing
}

// StillMissing reports whether the ledger has neither got a missed claim back, nor seen it end.
func (p *Pool) StillMissing(m *Missed) bool {
	_, status := p.Compare(State{Token: m.Token, Revision: m.Revision})
	return status == Missing
}
