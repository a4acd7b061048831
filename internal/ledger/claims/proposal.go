package claims

import (
	"cmp"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Proposal is a resource as its configuration would have it.
type Proposal struct {
	// Pool is "" for a resource that has none.
	Pool maybe.String
	Kind record.Kind
	Name maybe.String
	// Prior is nil for a resource that is being created or replaced.
	Prior *record.State
	// Private is Terraform's private state. For a replacement, it is that of the plan before.
	Private []byte
	Request allocator.Request
	// Labels may have "" for a value that is unknown.
	Labels maybe.Of[map[string]string]
	// Definition and Policy are set for a pool.
	Definition maybe.Of[*allocator.Definition]
	Policy     maybe.Of[*policy.Definition]
}

// Change is a Proposal on its way through the rules.
type Change struct {
	Proposal
	private record.Private
	// left is the outcome in the pool that the resource leaves, if any.
	left Outcome
}

// NewChange takes the proposal's private state, decoded.
func NewChange(p Proposal, private record.Private) Change {
	return Change{Proposal: p, private: private}
}

// Planned is the outcome of a plan.
type Planned struct {
	allocator.Result
	Private []byte
	// Revision is what a resource that starts a claim must plan, and 0 for any other.
	// Token is likewise, unless it is empty: the plan then leaves it unknown.
	Revision int
	Token    string
	// IfChanged holds problems that apply only if the plan changes the resource.
	IfChanged problem.List
}

// Outcome is a Planned, as one pool's rules return it.
type Outcome struct {
	Planned
	// Wait is set if the plan must be made again after Run.Await.
	Wait *Wait
	// Unheld says that the plan wanted to write, and may not.
	Unheld bool

	// from is the claim that the resource continues or inherits, or nil.
	from *record.Claim
	// given is the numbers that a renamed pool had claimed or held under its old name.
	given ports.Set
}

func (p Proposal) owner() record.Owner { return record.Owner{Kind: p.Kind, Name: p.Name.Value} }

// startsClaim reports whether the resource has no claim yet, in any pool.
func (p Proposal) startsClaim() bool { return p.Prior == nil || p.Prior.Pool == "" }

// LeavesPool reports whether the resource has a pool that it will not, or may not, stay in.
func (p Proposal) LeavesPool() bool { return !p.startsClaim() && !maybe.Is(p.Pool, p.Prior.Pool) }

// replaces returns the claim of the resource that is being replaced, if Terraform has said.
func (c Change) replaces() *record.Continued {
	if c.Prior != nil {
		return nil
	}
	return c.private.Continues
}

// IsReplacement reports whether this is the second plan of a replacement, whose warnings Terraform drops.
func (c Change) IsReplacement() bool { return c.replaces() != nil }

// CheckReplacement refuses a replacement whose apply could not find its way back to
// the claim. The same change keeps its ports as an update.
func (c Change) CheckReplacement(storeKnown bool) problem.List {
	var problems problem.List
	var obstacle string
	switch replaced := c.replaces(); {
	case replaced == nil, replaced.Pool == "" && maybe.Is(c.Pool, ""):
		return nil
	case c.Name.Unknown, c.Pool.Unknown, !storeKnown:
		obstacle = "its name, its pool or the store is not known yet"
	case c.Pool.Value == replaced.Pool:
		return nil
	case c.Kind == record.KindPool:
		obstacle = "also renames it"
	default:
		obstacle = "also changes its pool"
	}
	problems.Errorf(nil, "Replacement would lose its ports",
		"This plan replaces the %s, and %s. Apply the change without -replace or replace_triggered_by: as an update, it keeps the ports. If you need to, replace it afterwards.",
		c.Kind, obstacle)
	return problems
}

// Leaving returns the change with the numbers that it has in the pool that it leaves.
func (c Change) Leaving(left Outcome) Change {
	c.left = left
	c.Request.Owned = left.from.Holding
	c.Request.ChangesPool = !maybe.Is(c.Pool, "") && !maybe.Is(c.Pool, c.Prior.Pool)
	return c
}

// FromState is Leaving for a resource whose numbers no ledger can be asked for.
func (c Change) FromState(problems *problem.List) Change {
	if from := c.Prior.Claim(problems); from != nil {
		return c.Leaving(Outcome{from: from})
	}
	return c
}

// Finish returns what the provider needs of an outcome.
func (c Change) Finish(outcome Outcome) Planned {
	planned := outcome.Planned
	private := c.private.Applied()
	if from := cmp.Or(c.left.from, outcome.from, &record.Claim{}); c.Prior != nil {
		private.Continues = &record.Continued{Pool: c.Prior.Pool, Token: from.Token, Imported: c.Prior.Token == ""}
	} else if outcome.from != nil {
		private.Heir = &record.Heir{Of: outcome.from.Token, Name: c.Name.Value, Revision: planned.Revision}
	}
	planned.Private = private.Encode()
	return planned
}
