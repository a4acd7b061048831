package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// mostAddressesShown keeps a fleet's status on a screen. JSON has them all.
const mostAddressesShown = 5

func (p *program) statusCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "status POOL",
		Short: "Draw a pool's range, with counts by role, team and workspace",
		Example: `  portplan status nodes
  portplan status fleet --address 10.0.0.5`,
		Args:              takes("a POOL"),
		ValidArgsFunction: p.completePoolArgument,
		RunE: p.withLedger(readOnly, func(ctx context.Context, c *connection, args []string) error {
			if err := checkAddresses(address); err != nil {
				return err
			}
			return p.status(ctx, c, args[0], topology.CanonicalAddress(address))
		}),
	}
	command.Flags().StringVar(&address, "address", "", "show the pool as an app on this `address` finds it")
	return command
}

func (p *program) status(ctx context.Context, c *connection, pool, address string) error {
	s, err := c.pool(ctx, pool)
	if err != nil {
		return err
	}
	sum := summarise(s, address)
	s = s.On(address)
	if p.json {
		return p.out.json(sum)
	}
	printHeadline(p.out, s, sum, address)
	p.out.closure(s)
	if sum.Size > 0 {
		p.out.newline()
		drawPool(p.out, s)
	}
	printRoles(p.out, sum)
	printTeams(p.out, sum)
	printWorkspaces(p.out, sum)
	if s.Pool.UniquePer().Address && address == "" {
		printAddresses(p.out, sum)
	}
	return nil
}

func printHeadline(out *printer, s *ledger.Snapshot, sum summary, address string) {
	if s.Pool == nil {
		out.paragraph(bold, "Pool %q is not defined, and has %s.", s.Name, problem.Count(sum.Claimed, "claimed port"))
		return
	}
	where := onText(s, address)
	out.paragraph(bold, "Pool %q (%s) is %s full%s.", s.Name, rangesText(*sum.Ports), orDash(sum.fullness()), where)
	out.paragraph(plain, "%d claimed, %d available, %d static, %d excluded; %d held by plans.", sum.Claimed, sum.Available, sum.Static, sum.Excluded, sum.Held)
	if len(sum.UniquePer) > 0 && where == "" {
		out.paragraph(plain, "It is unique per %s: a number that counts as claimed may be free on another.", strings.Join(sum.UniquePer, " and "))
	}
}

func printRoles(out *printer, sum summary) {
	if len(sum.Roles) < 2 {
		return
	}
	out.newline()
	out.table([]string{"ROLE", "PORTS", "CLAIMED", "AVAILABLE", "FULL"}, each(sum.Roles, func(r roleSummary) []string {
		return []string{r.Role, rangesText(r.Ports), strconv.Itoa(r.Claimed), strconv.Itoa(r.Available), r.fullness()}
	}))
}

func printTeams(out *printer, sum summary) {
	if len(sum.Teams) > 0 {
		out.newline()
		out.table(teamHeader, each(sum.Teams, teamRow))
	}
}

func printWorkspaces(out *printer, sum summary) {
	if len(sum.Workspaces) > 0 {
		out.newline()
		out.table(trimLastColumn([]string{"WORKSPACE", "CLAIMS", "PORTS", "TEAM"}, each(sum.Workspaces, func(w workspaceSummary) []string {
			return []string{workspacesText(orZero(w.Workspace), w.AlsoIn), strconv.Itoa(w.Claims), strconv.Itoa(w.Claimed), orZero(w.Team)}
		})))
	}
	if len(sum.Plans) > 0 {
		out.newline()
		out.table([]string{"UNAPPLIED PLANS OF", "HOLD", "PORTS", "UNTIL"}, each(sum.Plans, func(plan planSummary) []string {
			return []string{workspaceText(orZero(plan.Workspace)), strconv.Itoa(plan.Held), rangesText(plan.Ports), timeText(plan.Until)}
		}))
	}
}

func printAddresses(out *printer, sum summary) {
	if len(sum.Addresses) == 0 {
		return
	}
	busiest := sum.Addresses[:min(len(sum.Addresses), mostAddressesShown)]
	out.newline()
	out.table([]string{"ADDRESS", "CLAIMS", "PORTS"}, each(busiest, func(a addressSummary) []string {
		return []string{a.Address, strconv.Itoa(a.Claims), strconv.Itoa(a.Claimed)}
	}))
	out.line(faint, "The busiest %d of %d. Add --address to see the pool on one.", len(busiest), len(sum.Addresses))
}
