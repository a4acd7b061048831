package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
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

// standIn starts what takes the place of an unknown name. No real name has it.
const standIn = "?"

func (o Owner) String() string {
	if o.Name == "" || strings.HasPrefix(o.Name, standIn) {
		return fmt.Sprintf("the %s whose name is not known yet", o.Kind)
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
	// Definition is set for a pool, and so is Policy if it has rules for those who share it.
	Definition *allocator.Definition `json:"definition,omitempty"`
	Policy     *policy.Definition    `json:"policy,omitempty"`
	Labels     map[string]string     `json:"labels,omitempty"`
	// Detail is the resource's attributes, under version Schema of its schema.
	// It has a record of its own, which plans never need to decode.
	Detail []byte `json:"-"`
	Schema int64  `json:"schema,omitempty"`
}

// claimFormat is absent from the claims of release 0.1.0, which lack protocols,
// addresses and keys.
const claimFormat = 2

// Claim is an applied resource. One that the ledger returns must not be changed.
type Claim struct {
	Owner
	Token    string `json:"-"`
	Revision int    `json:"revision"`
	Contents
	// Workspace is where the claim was last applied from, or "" if that is unknown.
	Workspace string `json:"workspace,omitempty"`
	// AlsoIn lists the other workspace names under which a run has had the claim's token since.
	AlsoIn []string `json:"also_in,omitempty"`
	// Created is in Unix seconds, or 0 if it is unknown. Gained has the same for
	// each port that came later, by its first number.
	Created int64         `json:"created,omitempty"`
	Gained  map[int]int64 `json:"gained,omitempty"`
	// Replaces lists the claims whose numbers this one shares until they are deleted.
	Replaces []string `json:"replaces,omitempty"`
	// SharedSince is when it began to, in Unix seconds.
	SharedSince int64 `json:"shared_since,omitempty"`
	// SeenBy is the ID of the last closure during which a rebuild found the claim in a state.
	SeenBy string `json:"seen_by,omitempty"`
	// Provisional says that it was rebuilt from an import that was not applied yet.
	Provisional bool `json:"provisional,omitempty"`
	Format      int  `json:"format,omitempty"`
	// OldMark is where release 0.1.0 kept a mark, for a plan that no later release applies.
	OldMark json.RawMessage `json:"mark,omitempty"`

	// pool is the checked Definition.
	pool *allocator.Pool
}

// sharesWith reports whether two claims are one resource, before and after a
// replacement that creates first. A claim shares with itself.
func (c *Claim) sharesWith(other *Claim) bool {
	if c == nil || other == nil {
		return false
	}
	return c.Token == other.Token || slices.Contains(c.Replaces, other.Token) || slices.Contains(other.Replaces, c.Token)
}

// since returns when the port that starts at a number was claimed, as Created is given.
func (c *Claim) since(start int) int64 { return cmp.Or(c.Gained[start], c.Created) }

// describe names the claim's owner, and its port that has a number.
func (c *Claim) describe(number int) string {
	for _, name := range slices.Sorted(maps.Keys(c.Grants)) {
		if c.Grants[name].Has(number) {
			return fmt.Sprintf("%s (its port %q)", c.Owner, name)
		}
	}
	return fmt.Sprintf("%s (a spare number in its contiguous range)", c.Owner)
}

func byToken(x, y *Claim) int { return cmp.Compare(x.Token, y.Token) }

func byOwner(x, y *Claim) int {
	return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name), byToken(x, y))
}
