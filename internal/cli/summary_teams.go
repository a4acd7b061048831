package cli

import (
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// teamSummary is what a team has, as its quotas count it, and what it may have.
type teamSummary struct {
	Team                 string   `json:"team"`
	Workspaces           []string `json:"workspaces"`
	Roles                []string `json:"roles"`
	Names                []string `json:"names"`
	Used                 int      `json:"used"`
	MaxPorts             *int     `json:"max_ports"`
	MaxPortsPerWorkspace *int     `json:"max_ports_per_workspace"`
}

func summariseTeams(s *ledger.Snapshot) []teamSummary {
	return each(topology.TeamUse(s.Policy, s.Allocations), func(t policy.TeamUse) teamSummary {
		return teamSummary{t.Name, orEmpty(t.Workspaces), orEmpty(t.Roles), orEmpty(t.Names), t.Used, t.MaxPorts, t.MaxPortsPerWorkspace}
	})
}

var teamHeader = []string{"TEAM", "PORTS", "QUOTA", "FULL", "PER WORKSPACE", "WORKSPACES"}

func teamRow(t teamSummary) []string {
	full := counts{Size: orZero(t.MaxPorts), Claimed: t.Used}.fullness()
	return []string{t.Team, strconv.Itoa(t.Used), quotaText(t.MaxPorts), full, quotaText(t.MaxPortsPerWorkspace), strings.Join(t.Workspaces, ", ")}
}

func quotaText(quota *int) string {
	if quota == nil {
		return ""
	}
	return strconv.Itoa(*quota)
}
