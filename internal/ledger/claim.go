package ledger

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// Kind is a kind of resource.
type Kind string

// The kinds of resource that the ledger records.
const (
	Pool    Kind = "pool"
	App     Kind = "app"
	Service Kind = "service"
)

// Owner names a resource within a pool.
type Owner struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

func (o Owner) String() string {
	if o.Name == "" {
		return "this " + string(o.Kind)
	}
	return fmt.Sprintf("%s %q", o.Kind, o.Name)
}

// in describes the owner along with its pool.
func (o Owner) in(pool string) string {
	if o.Kind == Pool {
		return o.String()
	}
	return fmt.Sprintf("%s of pool %q", o, pool)
}

// ID returns the owner's import ID.
func (o Owner) ID(pool string) string {
	if o.Kind == Pool {
		return pool
	}
	return pool + "/" + o.Name
}

// Contents is what a claim records about its resource.
type Contents struct {
	allocator.Holding
	// Definition is set for a pool.
	Definition *allocator.Definition `json:"definition,omitempty"`
	Labels     map[string]string     `json:"labels,omitempty"`
	// Detail has a record of its own, which plans never need to decode.
	Detail []byte `json:"-"`
}

// Claim is an applied resource. One that the ledger returns must not be changed.
type Claim struct {
	Owner
	Token    string `json:"-"`
	Revision int    `json:"revision"`
	Contents
	Mark *mark `json:"mark,omitempty"`
	// SeenBy is the last rebuild to have found the claim in a state.
	SeenBy string `json:"seen_by,omitempty"`
}

// State is what a workspace's state says of a resource.
type State struct {
	Pool string
	Owner
	// Token is empty from an import until the next apply.
	Token    string
	Revision int
	// Contents is called only when the ledger cannot speak for the resource.
	Contents func() Contents
}

func (s State) claim() *Claim {
	return &Claim{Owner: s.Owner, Token: s.Token, Revision: s.Revision, Contents: s.Contents()}
}

// ending is why a token no longer has a claim.
type ending string

const (
	deleted  ending = "deleted"
	replaced ending = "replaced"
	imported ending = "imported"
)

type retirement struct {
	Owner
	Ending ending `json:"ending"`
	Order  int    `json:"order"`
}

// standing is how a resource's state compares with the ledger.
type standing int

const (
	current standing = iota
	// outdated state has missed a later revision of its claim.
	outdated
	// behind means that the ledger has lost what the state records.
	behind
	gone
	takenOver
)

func (b *book) wasDeleted(owner Owner) bool {
	for _, r := range b.retired {
		if r.Owner == owner && r.Ending == deleted {
			return true
		}
	}
	return false
}

// compare returns the ledger's claim for a state, if it has one, and how they stand.
func (t *txn) compare(state State) (*Claim, standing) {
	claim := t.claims[state.Token]
	if state.Token == "" {
		claim = t.claimNamed(state.Owner)
	}
	switch ending := t.retired[state.Token].Ending; {
	case claim != nil && claim.Revision == state.Revision:
		return claim, current
	case claim != nil && (claim.Revision > state.Revision || state.Token == ""):
		return claim, outdated
	case ending == replaced, ending == imported:
		return nil, takenOver
	case ending == deleted, state.Token == "" && t.wasDeleted(state.Owner):
		return nil, gone
	}
	return claim, behind
}
