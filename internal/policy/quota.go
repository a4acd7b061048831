package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Count returns how many numbers of a holding a quota counts: each once, spare ones too.
func Count(holding allocator.Holding) int {
	var few [8]ports.Block
	blocks := slices.AppendSeq(few[:0], holding.Blocks())
	slices.SortFunc(blocks, func(x, y ports.Block) int { return cmp.Compare(x.Start, y.Start) })
	count, last := 0, 0
	for _, block := range blocks {
		count += max(0, block.Last()-max(last, block.Start-1))
		last = max(last, block.Last())
	}
	return count
}

// Tally is how many numbers a workspace has, and its whole team.
type Tally struct{ Team, Workspace int }

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Team + other.Team, t.Workspace + other.Workspace}
}

// Minus returns their difference.
func (t Tally) Minus(other Tally) Tally {
	return Tally{t.Team - other.Team, t.Workspace - other.Workspace}
}

// HasQuota reports whether any quota applies to a workspace. If none does, its tallies are not needed.
func (p *Policy) HasQuota(workspace string) bool {
	if p == nil {
		return false
	}
	team := p.teams[p.TeamOf(workspace)]
	return team.MaxPorts != nil || team.MaxPortsPerWorkspace != nil
}

// CheckQuota refuses a tally that grows and ends above its quota. So a team that is
// full, or over a lowered quota, may still replace, rename and shrink.
func (p *Policy) CheckQuota(workspace string, before, after Tally) problem.List {
	if p == nil {
		return nil
	}
	var problems problem.List
	name := p.TeamOf(workspace)
	team := p.teams[name]
	if after.Team > before.Team && exceeds(after.Team, team.MaxPorts) {
		problems.Errorf(nil, "Quota exceeded",
			"Team %q may have %s in this pool, and workspace %q would bring it to %d or more. A port counts until its removal is applied. "+
				"Remove ports that it no longer needs (portplan workspaces shows who has them), or ask the pool's owner to raise max_ports.",
			name, problem.Count(*team.MaxPorts, "port"), workspace, after.Team)
	}
	if after.Workspace > before.Workspace && exceeds(after.Workspace, team.MaxPortsPerWorkspace) {
		problems.Errorf(nil, "Quota exceeded",
			"Each workspace of team %q may have %s in this pool, and workspace %q would have %d or more. A port counts until its removal is applied. "+
				"Remove ports that it no longer needs, or ask the pool's owner to raise max_ports_per_workspace.",
			name, problem.Count(*team.MaxPortsPerWorkspace, "port"), workspace, after.Workspace)
	}
	return problems
}

func exceeds(count int, quota *int) bool { return quota != nil && count > *quota }

func describeExcess(who string, count, quota int) string {
	return fmt.Sprintf("%s has %s, and its quota is %d.", who, problem.Count(count, "port"), quota)
}
