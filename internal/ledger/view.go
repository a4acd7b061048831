package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/labels"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Find returns an applied claim for a data source. In a repair it only warns,
// and may return nil.
func (r *Run) Find(ctx context.Context, pool string, owner Owner) (*Claim, problem.List) {
	return view(ctx, r, pool, func(t *txn, problems *problem.List) *Claim { return t.find(problems, owner) })
}

// Import returns the claim that an import would take over, and writes nothing.
func (r *Run) Import(ctx context.Context, pool string, owner Owner) (*Claim, problem.List) {
	return transact(ctx, r, pool, func(t *txn) (claim *Claim, problems problem.List) {
		claim = t.find(&problems, owner)
		return claim, problems
	})
}

// List returns the applied claims of a kind that a selector keeps, by name.
func (r *Run) List(ctx context.Context, pool string, kind Kind, selector map[string]string) ([]*Claim, problem.List) {
	return view(ctx, r, pool, func(t *txn, _ *problem.List) []*Claim {
		claims := t.sortedClaims(func(claim *Claim) bool { return claim.Kind == kind && labels.Match(selector, claim.Labels) })
		claims = slices.CompactFunc(claims, func(x, y *Claim) bool { return x.Name == y.Name }) // As find chooses.
		for i, claim := range claims {
			claims[i] = t.withDetail(claim)
		}
		return claims
	})
}

// Usage is how much of a pool is claimed.
type Usage struct {
	Used        int          `json:"used"`
	Free        int          `json:"free"`
	Allocations []Allocation `json:"allocations"`
}

// Allocation is one claimed port or block. A spare number has no port name.
type Allocation struct {
	Port     int    `json:"port"`
	Size     int    `json:"size"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	PortName string `json:"port_name,omitzero"`
}

// Usage accounts for a pool's applied claims, by port.
func (r *Run) Usage(ctx context.Context, pool string) (Usage, problem.List) {
	return view(ctx, r, pool, func(t *txn, _ *problem.List) Usage {
		usage := Usage{Used: t.claimed.Len(), Allocations: []Allocation{}}
		if pool := t.pool(t.definition()); pool != nil {
			usage.Free = pool.Usable().Minus(t.claimed).Len()
		}
		for _, claim := range t.claims {
			add := func(block ports.Block, portName string) {
				usage.Allocations = append(usage.Allocations, Allocation{block.Start, block.Size, string(claim.Kind), claim.Name, portName})
			}
			for name, grant := range claim.Grants {
				add(grant.Block, name)
			}
			for _, block := range claim.Spare {
				add(block, "")
			}
		}
		slices.SortFunc(usage.Allocations, func(x, y Allocation) int {
			return cmp.Or(cmp.Compare(x.Port, y.Port), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name), cmp.Compare(x.PortName, y.PortName))
		})
		return usage
	})
}

// view answers a data source. An empty answer from a lost ledger would take
// every listener off a load balancer, so a pool in doubt is an error. In a
// repair it is a warning, because an error would keep Terraform from reading
// the resources that depend on the data source.
func view[T any](ctx context.Context, r *Run, pool string, look func(*txn, *problem.List) T) (T, problem.List) {
	return transact(ctx, r, pool, func(t *txn) (answer T, problems problem.List) {
		t.rely(&problems, len(t.claims) > 0)
		if r.repair != NoRepair {
			answer = look(t, &problems)
			return answer, problems[:min(len(problems), 1)].Softened()
		}
		if !problems.Failed() {
			answer = look(t, &problems)
		}
		return answer, problems
	})
}

func (t *txn) find(problems *problem.List, owner Owner) *Claim {
	if claim := t.claimNamed(owner); claim != nil {
		return t.withDetail(claim)
	}
	if owner.Kind == Pool || len(t.claims) == 0 {
		t.refuseMissingPool(problems)
		return nil
	}
	var names []string
	for _, claim := range t.sortedClaims(func(claim *Claim) bool { return claim.Kind == owner.Kind }) {
		names = append(names, claim.Name)
	}
	problems.Errorf(problem.Path{"name"}, "No such "+string(owner.Kind),
		"Pool %q has no applied %s.%s Apply its workspace first; within one workspace, use the resource's own attributes.",
		t.name, owner, problem.Suggest(owner.Name, names))
	return nil
}

func (b *book) sortedClaims(keep func(*Claim) bool) []*Claim {
	var claims []*Claim
	for _, claim := range b.claims {
		if keep(claim) {
			claims = append(claims, claim)
		}
	}
	slices.SortFunc(claims, func(x, y *Claim) int { return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Token, y.Token)) })
	return claims
}
