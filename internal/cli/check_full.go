package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// percentage is the value of --max-full.
type percentage int

// Set refuses a fraction, since 0.8 could mean 80% as well as 0.8%.
func (p *percentage) Set(text string) error {
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	if err != nil || number < 0 || number > 100 {
		return errors.New("give a whole percentage from 0 to 100, such as 80")
	}
	*p = percentage(number)
	return nil
}

func (p *percentage) String() string { return strconv.Itoa(int(*p)) }

func (*percentage) Type() string { return "percent" }

// overfull returns a fault for a pool, and for each of its roles and teams, that is fuller than a limit.
func overfull(s *ledger.Snapshot, limit percentage) []fault {
	if s.Pool == nil {
		return nil
	}
	var faults []fault
	measure := func(kind, what string, claimed, capacity int, wayOut string) {
		if claimed*100 > int(limit)*capacity {
			message := fmt.Sprintf("Over %d%% full: %s has %d of its %d ports claimed. Free some, or %s.", limit, what, claimed, capacity, wayOut)
			faults = append(faults, fault{kind, nil, message})
		}
	}
	total := usageOf(s).total()
	measure("pool_full", "the pool", total.Claimed, total.usable(), "widen its ports")
	// A pool's only role is the pool itself.
	if roles := summariseRoles(s); len(roles) > 1 {
		for _, role := range roles {
			measure("role_full", fmt.Sprintf("role %q", role.Role), role.Claimed, role.usable(), "widen the role")
		}
	}
	for _, team := range topology.TeamUse(s.Policy, s.Allocations) {
		if team.MaxPorts != nil {
			measure("team_full", fmt.Sprintf("team %q", team.Name), team.Used, *team.MaxPorts, "raise its max_ports")
		}
	}
	return faults
}
