package cli

import (
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// pageData has the answers of who and status, worked out beforehand, so that the
// page's script only looks them up. It does not say where the store is, since the
// page is for a wider audience.
type pageData struct {
	At       string         `json:"at"`
	Verdicts map[use]string `json:"verdicts"`
	// TeamHeader names the cells of a pool's Teams.
	TeamHeader []string   `json:"teamHeader"`
	Pools      []pagePool `json:"pools"`
}

type pagePool struct {
	Name string `json:"name"`
	// InUse is false for a destroyed pool, which only tells who had a port before.
	InUse bool `json:"inUse"`
	// Closure is "" for an open pool, and Ports for one that is not defined.
	Closure   string     `json:"closure"`
	Ports     string     `json:"ports"`
	UniquePer []string   `json:"uniquePer"`
	Roles     []pageRole `json:"roles"`
	Teams     [][]string `json:"teams"`
	// Workspaces also has those whose claims have no port.
	Workspaces []string  `json:"workspaces"`
	Rows       []pageRow `json:"rows"`
	// Whole is the pool on all addresses. One that is unique per address also has a view
	// for each address that an owner or its history names, and Elsewhere for any other.
	Whole     *pageView            `json:"whole"`
	Elsewhere *pageView            `json:"elsewhere,omitempty"`
	On        map[string]*pageView `json:"on,omitempty"`
}

type pageRole struct {
	Name  string `json:"name"`
	Ports string `json:"ports"`
	Full  string `json:"full"`
}

// pageRow is a claimed or held port or block. Times are in Unix seconds.
type pageRow struct {
	Port     int    `json:"port"`
	Last     int    `json:"last,omitzero"`
	Protocol string `json:"protocol,omitzero"`
	// FreeFor lists the protocols with which another owner may have the number.
	FreeFor []string `json:"freeFor,omitempty"`
	ledger.Owner
	PortName  string   `json:"portName"`
	Addresses []string `json:"addresses,omitempty"`
	Workspace string   `json:"workspace"`
	AlsoIn    []string `json:"alsoIn,omitempty"`
	Team      string   `json:"team,omitzero"`
	Labels    []string `json:"labels,omitempty"`
	Since     int64    `json:"since,omitzero"`
	// Until is set for a hold.
	Until int64 `json:"until,omitzero"`
}

func newPageData(at time.Time, snapshots []*ledger.Snapshot, history histories) (pageData, error) {
	data := pageData{At: timeText(at), Verdicts: verdicts, TeamHeader: teamHeader}
	for _, s := range snapshots {
		events, err := history(s.Name)
		if err != nil {
			return data, err
		}
		data.Pools = append(data.Pools, newPagePool(s, events))
	}
	return data, nil
}

func newPagePool(s *ledger.Snapshot, events []ledger.Event) pagePool {
	pool := pagePool{
		Name: s.Name, InUse: inUse(s), Ports: orZero(newPoolJSON(s).Ports), UniquePer: uniquePer(s),
		Roles: []pageRole{}, Teams: each(summariseTeams(s), teamRow), Workspaces: orEmpty(s.Workspaces), Rows: pageRows(s),
	}
	if s.Closure != nil {
		pool.Closure = closureText(s)
	}
	for _, role := range summariseRoles(s) {
		if role.Role != allocator.DefaultRole {
			pool.Roles = append(pool.Roles, pageRole{role.Role, role.Ports, role.fullness()})
		}
	}
	pool.addViews(s)
	pool.addFormerOwners(s, events)
	return pool
}

func pageRows(s *ledger.Snapshot) []pageRow {
	rules := topology.StoredPolicy(s.Policy, s.Pool)
	newRow := func(port ledger.Port, owner ledger.Owner, addresses []string, workspace string, since time.Time) pageRow {
		row := pageRow{
			Port: port.Start, Last: lastOf(port.Block), Protocol: port.Protocols.String(), Owner: owner, PortName: port.Name,
			Addresses: addresses, Workspace: workspaceText(workspace), Team: rules.TeamOf(workspace),
		}
		if !since.IsZero() {
			row.Since = since.Unix()
		}
		for protocol := range ports.AllProtocols.Each() {
			if !takesProtocols(s, port, protocol) {
				row.FreeFor = append(row.FreeFor, protocol.String())
			}
		}
		return row
	}
	claims := each(s.Allocations, func(a ledger.Allocation) pageRow {
		row := newRow(a.Port, a.Claim.Owner, a.Claim.Addresses, a.Claim.Workspace, a.Since)
		row.PortName, row.AlsoIn, row.Labels = portNameText(a.Port), a.Claim.AlsoIn, labelTexts(a.Claim.Labels)
		return row
	})
	holds := each(plannedHolds(s), func(h ledger.Hold) pageRow {
		row := newRow(h.Port, h.Owner, h.Addresses, h.Workspace, h.At)
		row.Until = h.Until.Unix()
		return row
	})
	return append(claims, holds...)
}

// lastOf is 0 for a single number, which keeps the page small.
func lastOf(block ports.Block) int {
	if block.Size == 1 {
		return 0
	}
	return block.Last()
}
