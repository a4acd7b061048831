package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func (p *program) workspacesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "workspaces",
		Short: "List each workspace, with its team, claims, ports, pools and last change",
		Long: `List each workspace that has a claim in any pool. Other names under which its
claims have been seen follow its own. A plan with no changes is not a change.`,
		Example:           "  portplan workspaces",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              p.withLedger(readOnly, p.workspaces),
	}
}

// workspaceTotal adds up what status says of a workspace in each pool.
type workspaceTotal struct {
	Workspace  *string          `json:"workspace"`
	AlsoIn     []string         `json:"also_in"`
	Teams      []string         `json:"teams"`
	Claims     int              `json:"claims"`
	Claimed    int              `json:"claimed"`
	LastChange *time.Time       `json:"last_change"`
	Pools      []workspaceShare `json:"pools"`
}

type workspaceShare struct {
	poolHeaderJSON
	Team    *string `json:"team"`
	Claims  int     `json:"claims"`
	Claimed int     `json:"claimed"`
}

func (p *program) workspaces(ctx context.Context, c *connection, _ []string) error {
	snapshots, err := c.pools(ctx)
	if err != nil {
		return err
	}
	totals := totalWorkspaces(snapshots)
	if p.json {
		return p.out.json(totals)
	}
	p.out.table([]string{"WORKSPACE", "TEAM", "CLAIMS", "PORTS", "POOLS", "LAST CHANGE"}, each(totals, func(w workspaceTotal) []string {
		pools := each(w.Pools, func(share workspaceShare) string { return share.Pool })
		return []string{
			workspacesText(orZero(w.Workspace), w.AlsoIn), strings.Join(w.Teams, ","),
			strconv.Itoa(w.Claims), strconv.Itoa(w.Claimed), abridge(pools, 3), timeText(orZero(w.LastChange)),
		}
	}))
	for _, s := range snapshots {
		p.out.closure(s)
	}
	return nil
}

func totalWorkspaces(snapshots []*ledger.Snapshot) []workspaceTotal {
	totals, changed := map[string]workspaceTotal{}, lastChanges(snapshots)
	for _, s := range snapshots {
		for _, w := range summariseWorkspaces(s) {
			name := orZero(w.Workspace)
			total := totals[name]
			total.Workspace, total.LastChange = w.Workspace, orNull(changed[name])
			total.AlsoIn = sortedSet(append(total.AlsoIn, w.AlsoIn...))
			total.Teams = sortedSet(append(total.Teams, orZero(w.Team)))
			total.Claims += w.Claims
			total.Claimed += w.Claimed
			total.Pools = append(total.Pools, workspaceShare{newPoolHeaderJSON(s), w.Team, w.Claims, w.Claimed})
			totals[name] = total
		}
	}
	return each(slices.Sorted(maps.Keys(totals)), func(name string) workspaceTotal { return totals[name] })
}

// lastChanges has when each workspace last changed a claim, or was first seen, in any of the pools.
func lastChanges(snapshots []*ledger.Snapshot) map[string]time.Time {
	latest := map[string]time.Time{}
	for _, s := range snapshots {
		for workspace, at := range s.LastChanges {
			if workspace != "" && at.After(latest[workspace]) {
				latest[workspace] = at
			}
		}
	}
	return latest
}

// sortedSet returns each name once, and leaves out "". The result is never nil.
func sortedSet(names []string) []string {
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	return orEmpty(slices.DeleteFunc(sorted, func(name string) bool { return name == "" }))
}
