package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

func (p *program) metricsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "metrics",
		Short: "Print each pool's use for Prometheus, by role and team too",
		Long: `Print gauges in Prometheus's text format: whether each pool is closed, and the use
of its ports, by role and team too. It prints nothing if any pool cannot be read.`,
		Example:           `  portplan metrics > portplan.tmp && mv portplan.tmp "$TEXTFILE_DIR/portplan.prom"`,
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              p.withLedger(readOnly, p.metrics),
	}
}

// gauge is a metric's name and help.
type gauge struct{ name, help string }

var (
	poolClosed     = gauge{"portplan_pool_closed", "1 if the pool is closed and gives no new ports, or else 0."}
	poolViolations = gauge{"portplan_pool_rule_violations", "How many things portplan check lists as outside the pool's rules."}
	poolGauges     = newCountGauges("pool")
	roleGauges     = newCountGauges("role")
	teamClaimed    = gauge{"portplan_team_claimed_ports", "Numbers that the team's workspaces have claimed, as its quota counts them."}
	teamQuota      = gauge{"portplan_team_max_ports", "The team's max_ports, if it has one."}
)

// countGauges are the gauges that pools and roles both have.
type countGauges struct{ capacity, claimed, available, held gauge }

func newCountGauges(of string) countGauges {
	named := func(what, help string) gauge {
		return gauge{fmt.Sprintf("portplan_%s_%s_ports", of, what), fmt.Sprintf("Numbers of the %s that %s.", of, help)}
	}
	return countGauges{
		capacity:  named("capacity", "are claimed, or could be"),
		claimed:   named("claimed", "are claimed, on any address and protocol"),
		available: named("available", "an automatic pick could get"),
		held:      named("held", "plans hold, and no apply has claimed"),
	}
}

func (p *program) metrics(ctx context.Context, c *connection, _ []string) error {
	snapshots, err := c.poolsInUse(ctx)
	if err != nil {
		return err
	}
	all := exposition{samples: map[gauge][]string{}}
	for _, s := range snapshots {
		all.addPool(s)
	}
	all.print(p.out)
	return nil
}

// exposition gathers samples, since the format wants those of one metric together.
type exposition struct {
	order   []gauge
	samples map[gauge][]string
}

// addPool quotes as Go does, which for the ASCII names of pools, roles and teams is as Prometheus does.
func (e *exposition) addPool(s *ledger.Snapshot) {
	pool := fmt.Sprintf("pool=%q", s.Name)
	closed := 0
	if s.Closure != nil {
		closed = 1
	}
	e.add(poolClosed, pool, closed)
	e.add(poolViolations, pool, len(topology.Violations(s)))
	e.addCounts(poolGauges, pool, usageOf(s).total())
	for _, role := range summariseRoles(s) {
		e.addCounts(roleGauges, fmt.Sprintf("%s,role=%q", pool, role.Role), role.counts)
	}
	for _, team := range topology.TeamUse(s.Policy, s.Allocations) {
		labels := fmt.Sprintf("%s,team=%q", pool, team.Name)
		e.add(teamClaimed, labels, team.Used)
		if team.MaxPorts != nil {
			e.add(teamQuota, labels, *team.MaxPorts)
		}
	}
}

func (e *exposition) addCounts(gauges countGauges, labels string, c counts) {
	e.add(gauges.capacity, labels, c.usable())
	e.add(gauges.claimed, labels, c.Claimed)
	e.add(gauges.available, labels, c.Available)
	e.add(gauges.held, labels, c.Held)
}

func (e *exposition) add(g gauge, labels string, value int) {
	if e.samples[g] == nil {
		e.order = append(e.order, g)
	}
	e.samples[g] = append(e.samples[g], fmt.Sprintf("%s{%s} %d", g.name, labels, value))
}

func (e *exposition) print(out *printer) {
	for _, g := range e.order {
		out.line(plain, "# HELP %s %s", g.name, g.help)
		out.line(plain, "# TYPE %s gauge", g.name)
		for _, sample := range e.samples[g] {
			out.line(plain, "%s", sample)
		}
	}
}
