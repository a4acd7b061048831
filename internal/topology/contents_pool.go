package topology

import (
	"errors"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
)

// appliedPool is a pool's attributes. A pointer may be null, which counts as absent.
type appliedPool struct {
	allocator.Definition
	Ports     *string            `json:"ports"`
	Roles     map[string]*string `json:"roles"`
	UniquePer []*string          `json:"unique_per"`

	Protocols      []*string               `json:"protocols"`
	RequiredLabels []*string               `json:"required_labels"`
	Teams          map[string]*appliedTeam `json:"teams"`
}

type appliedTeam struct {
	policy.Team
	Workspaces []*string `json:"workspaces"`
	Roles      []*string `json:"roles"`
	Names      []*string `json:"names"`
}

func (p *appliedPool) contents() (ledger.Contents, error) {
	if p.Ports == nil {
		return ledger.Contents{}, errors.New("ports is missing")
	}
	definition := p.Definition
	definition.Ports, definition.Roles, definition.UniquePer = *p.Ports, withoutNulls(p.Roles), presentItems(p.UniquePer)
	contents := ledger.Contents{Definition: &definition}
	pool, problems := allocator.NewPool("the pool", definition)
	if rules := p.rules(); !rules.Empty() {
		contents.Policy = &rules
		_, more := policy.New(rules, pool)
		problems.Add(more)
	}
	return contents, firstError(problems)
}

func (p *appliedPool) rules() policy.Definition {
	rules := policy.Definition{Protocols: presentItems(p.Protocols), RequiredLabels: presentItems(p.RequiredLabels), Teams: map[string]policy.Team{}}
	for name, applied := range p.Teams {
		if applied == nil {
			continue
		}
		team := applied.Team
		team.Workspaces, team.Roles, team.Names = presentItems(applied.Workspaces), presentItems(applied.Roles), presentItems(applied.Names)
		rules.Teams[name] = team
	}
	return rules
}

func presentItems(items []*string) []string {
	var present []string
	for _, item := range items {
		if item != nil {
			present = append(present, *item)
		}
	}
	return present
}
