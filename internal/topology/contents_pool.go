package topology

import (
	"errors"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// appliedPool is a pool's attributes. A pointer may be null, which counts as absent.
type appliedPool struct {
	allocator.Definition
	Ports     *string            `json:"ports"`
	Roles     map[string]*string `json:"roles"`
	UniquePer []*string          `json:"unique_per"`
}

func (p *appliedPool) contents() (ledger.Contents, error) {
	if p.Ports == nil {
		return ledger.Contents{}, errors.New("ports is missing")
	}
	definition := p.Definition
	definition.Ports, definition.Roles = *p.Ports, withoutNulls(p.Roles)
	for _, item := range p.UniquePer {
		if item != nil {
			definition.UniquePer = append(definition.UniquePer, *item)
		}
	}
	_, problems := allocator.NewPool("the pool", definition)
	return ledger.Contents{Definition: &definition}, firstError(problems)
}
