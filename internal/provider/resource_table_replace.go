package provider

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// tableMemory carries a table's ports across a replacement, in private state:
// from the first plan to the second, and from there to the Delete.
type tableMemory struct {
	Assigned map[string]int `json:"assigned"`
	// Heir recognises the replacement, since a table has no name.
	Heir fingerprint `json:"heir,omitempty"`
}

func (m tableMemory) encode() []byte {
	private, _ := json.Marshal(m) // It is plain data.
	return private
}

// decodeTableMemory returns the zero value if there is none.
func decodeTableMemory(private []byte) (m tableMemory) {
	_ = json.Unmarshal(private, &m)
	return m
}

// tableCreation is a table that a plan creates, as a new one or as a replacement.
type tableCreation struct {
	arguments func() fingerprint
	// inherited is nil for a new table.
	inherited map[string]int
	assigned  tftypes.Value
}

// confusableWith reports whether the apply could give one the ports that were planned for the other.
func (c tableCreation) confusableWith(other tableCreation) bool {
	alike := c.arguments().allows(other.arguments()) || other.arguments().allows(c.arguments())
	return alike && !maps.Equal(c.inherited, other.inherited) && !tfvalue.Same(c.assigned, other.assigned)
}

// tableCreations is all of a plan's.
type tableCreations struct {
	mutex               sync.Mutex
	fresh, replacements []tableCreation
}

// add refuses a replacement that the apply could not tell from another table.
func (all *tableCreations) add(c tableCreation) (problems problem.List) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	rivals := all.replacements
	if c.inherited == nil {
		all.fresh = append(all.fresh, c)
	} else {
		rivals = slices.Concat(rivals, all.fresh)
		all.replacements = append(all.replacements, c)
	}
	if slices.ContainsFunc(rivals, c.confusableWith) {
		problems.Errorf(nil, "Tables are too alike",
			"This plan replaces a table, and creates or replaces another with equal arguments and different ports. "+
				"The apply could not tell which gets which. Apply them one at a time, with -target.")
	}
	return problems
}

// deletedTables is what an apply has destroyed, and not yet created again.
type deletedTables struct {
	mutex  sync.Mutex
	tables []tableMemory
}

func (d *deletedTables) add(m tableMemory) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if m.Heir != nil {
		d.tables = append(d.tables, m)
	}
}

// take returns the ports that a new table inherits, or nil.
func (d *deletedTables) take(arguments func() fingerprint) map[string]int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	i := slices.IndexFunc(d.tables, func(m tableMemory) bool { return m.Heir.allows(arguments()) })
	if i < 0 {
		return nil
	}
	assigned := d.tables[i].Assigned
	d.tables = slices.Delete(d.tables, i, i+1)
	return assigned
}
