package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// claimFormat is the format of the claims that this release writes.
const claimFormat = 3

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

// Claim is an applied resource. One that the ledger returns must not be changed.
type Claim struct {
	Owner
	// Token is also in the resource's state, where it proves whose the claim is.
	Token    string `json:"-"`
	Revision int    `json:"revision"`
	Contents
	// Workspace is where the claim was last applied from, or "" if that is unknown.
	Workspace string `json:"workspace,omitempty"`
	// AlsoIn lists the other workspace names under which a run has had the token since.
	AlsoIn []string `json:"also_in,omitempty"`
	// Created is in Unix seconds, or 0 if it is unknown. Gained has the same for
	// each port that came later, by its first number.
	Created int64         `json:"created,omitempty"`
	Gained  map[int]int64 `json:"gained,omitempty"`

	// Replaces lists the claims whose numbers this one shares until they are destroyed.
	Replaces []string `json:"replaces,omitempty"`
	// SharedSince is when it began to, in Unix seconds.
	SharedSince int64 `json:"shared_since,omitempty"`
	// Saved says that a later plan has found this replacement in a state.
	Saved bool `json:"saved,omitempty"`

	// SeenBy is the ID of the last closure during which a rebuild found the claim in a state.
	SeenBy string `json:"seen_by,omitempty"`
	// Provisional says that it was rebuilt from an import that was not applied yet.
	Provisional bool `json:"provisional,omitempty"`
	// Format stays last, so that a record's end shows whether it needs an upgrade.
	Format int `json:"format,omitempty"`

	// pool and rules are Definition and Policy, checked.
	pool  *allocator.Pool
	rules *policy.Policy
}

// Encode returns the claim's record.
func (c Claim) Encode() []byte {
	c.Format = claimFormat
	return Encode(c)
}

// decodeClaim returns nil for a deleted record.
func decodeClaim(token string, stored []byte) (*Claim, error) {
	claim, err := decode[*Claim](stored)
	if err != nil || claim == nil {
		return nil, err
	}
	claim.Token = token
	for block := range claim.Blocks() {
		if !block.Valid() {
			return nil, errors.New("it has a number that is no port")
		}
	}
	if claim.Kind == KindPool {
		return claim, claim.checkDefinition()
	}
	return claim, nil
}

func (c *Claim) checkDefinition() error {
	if c.Definition == nil {
		return errors.New("the pool has no definition")
	}
	var problems problem.List
	c.pool, problems = allocator.NewPool(c.String(), *c.Definition)
	if c.Policy != nil && !problems.Failed() {
		c.rules, problems = policy.New(*c.Policy, c.pool)
	}
	if problems.Failed() {
		return errors.New(strings.TrimSuffix(problems.Errors()[0].Detail, "."))
	}
	return nil
}

// SharesWith reports whether two claims are one resource, before and after a
// replacement that creates first. A claim shares with itself.
func (c *Claim) SharesWith(other *Claim) bool {
	if c == nil || other == nil {
		return false
	}
	return c.Token == other.Token || slices.Contains(c.Replaces, other.Token) || slices.Contains(other.Replaces, c.Token)
}

// Workspaces returns every workspace name that the claim is known under.
func (c *Claim) Workspaces() []string { return WithNames(c.AlsoIn, c.Workspace) }

// IsIn reports whether the claim is known under a workspace name.
func (c *Claim) IsIn(workspace string) bool {
	return c.Workspace == workspace || slices.Contains(c.AlsoIn, workspace)
}

// Since returns when the port that starts at a number was claimed, as Created is given.
func (c *Claim) Since(start int) int64 { return cmp.Or(c.Gained[start], c.Created) }

// KeepTimes gives a new claim the times at which an earlier one got the same ports.
func (c *Claim) KeepTimes(earlier *Claim, now time.Time) {
	c.Created = earlier.Created
	c.Gained = map[int]int64{}
	had := earlier.Numbers()
	for block := range c.Blocks() {
		since := now.Unix()
		if had.Has(block.Start) {
			since = earlier.Since(block.Start)
		}
		if since != c.Created {
			c.Gained[block.Start] = since
		}
	}
}

// Describe names the claim's owner, and its port that has a number.
func (c *Claim) Describe(number int) string {
	if c.Kind == KindPort {
		return c.String()
	}
	for _, name := range slices.Sorted(maps.Keys(c.Grants)) {
		if c.Grants[name].Has(number) {
			return fmt.Sprintf("%s (its port %q)", c.Owner, name)
		}
	}
	return fmt.Sprintf("%s (a spare number in its contiguous range)", c.Owner)
}

// WithNames adds to a sorted set, which it does not change. It leaves out "", the name of an unknown workspace.
func WithNames(set []string, names ...string) []string {
	isNew := func(name string) bool {
		_, present := slices.BinarySearch(set, name)
		return name != "" && !present
	}
	if !slices.ContainsFunc(names, isNew) {
		return set
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, names))))
	return slices.DeleteFunc(all, func(name string) bool { return name == "" })
}

func byToken(x, y *Claim) int { return cmp.Compare(x.Token, y.Token) }

func byOwner(x, y *Claim) int {
	return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name), byToken(x, y))
}

// likeliestFirst orders the claims of one name: a replacement before what it
// replaces, and one that a rebuild has found before one that it has not.
func likeliestFirst(x, y *Claim) int {
	if x.SeenBy != y.SeenBy && min(x.SeenBy, y.SeenBy) == "" && !x.SharesWith(y) {
		return cmp.Compare(y.SeenBy, x.SeenBy)
	}
	return cmp.Or(cmp.Compare(y.Revision, x.Revision), byToken(x, y))
}
