package provider

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// patience is far longer than Terraform takes between reading a table and planning it.
const patience = 2 * time.Second

// unplannedTables finds tainted tables. Terraform reads one, and then plans its
// replacement with no sign of what that replaces. Any other table that it has
// read, it plans a moment later.
type unplannedTables struct {
	mutex  sync.Mutex
	tables []*unplannedTable
}

type unplannedTable struct {
	state     tftypes.Value
	arguments func() fingerprint
	// removed is closed once the table is accounted for.
	removed chan struct{}
}

func (u *unplannedTables) add(state tftypes.Value, arguments func() fingerprint) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.tables = append(u.tables, &unplannedTable{state, arguments, make(chan struct{})})
}

// remove notes that a table is accounted for, and reports whether it was unplanned.
func (u *unplannedTables) remove(state tftypes.Value) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	i := slices.IndexFunc(u.tables, func(t *unplannedTable) bool { return tfvalue.Same(t.state, state) })
	if i < 0 {
		return false
	}
	close(u.tables[i].removed)
	u.tables = slices.Delete(u.tables, i, i+1)
	return true
}

// takeTainted returns the ports of a tainted table that the arguments allow, or nil.
func (u *unplannedTables) takeTainted(ctx context.Context, arguments func() fingerprint) map[string]int {
	u.mutex.Lock()
	candidates := slices.Clone(u.tables)
	u.mutex.Unlock()

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, t := range candidates {
		if !arguments().allows(t.arguments()) {
			continue
		}
		select {
		case <-t.removed:
			continue
		case <-ctx.Done():
		}
		taken := u.remove(t.state)
		if taken {
			return assignedIn(t.state)
		}
	}
	return nil
}
