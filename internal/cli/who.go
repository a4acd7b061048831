package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func (p *program) whoCommand() *cobra.Command {
	var pool, address string
	command := &cobra.Command{
		Use:   "who (PORT | NAME)",
		Short: "Show who has a port, holds it or had it last, or what an owner has",
		Long: `Show who has a port, holds it, or had it last; or the ports of an owner.

A PORT may have an address and a protocol, as in 10.0.0.5:5432/tcp. A NAME may
have its kind before it, as in app/shop/web, and needs it if it looks like a port.`,
		Example: `  portplan who 31022
  portplan who 5432 --pool fleet --address 10.0.0.5
  portplan who shop/web`,
		Args:              takes("a PORT or a NAME"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: p.withLedger(readOnly, func(ctx context.Context, c *connection, args []string) error {
			q, err := parseQuestion(args[0], pool, address)
			if err != nil {
				return err
			}
			snapshots, err := c.poolOrAll(ctx, q.pool)
			if err != nil {
				return err
			}
			if q.name != "" {
				return p.whoIsNamed(snapshots, q)
			}
			return p.whoHasPort(snapshots, c.histories(ctx), q)
		}),
	}
	command.Flags().StringVar(&pool, "pool", "", "look in this `pool` only")
	command.Flags().StringVar(&address, "address", "", "in a pool that is unique per address, look at this `address` only")
	_ = command.RegisterFlagCompletionFunc("pool", p.completePool) // The flag exists.
	return command
}

// histories reads a pool's events.
type histories func(pool string) ([]ledger.Event, error)

func (c *connection) histories(ctx context.Context) histories {
	return func(pool string) ([]ledger.Event, error) { return c.history(ctx, pool) }
}

// onText names an address, if the pool tells it from others.
func onText(s *ledger.Snapshot, address string) string {
	if address == "" || !s.Pool.UniquePer().Address {
		return ""
	}
	return " on " + address
}

func printAllocations(out *printer, allocations []ledger.Allocation) {
	if len(allocations) == 0 {
		return
	}
	header := []string{"OWNER", "NAME", "PORT", "ADDRESSES", "WORKSPACE", "SINCE", "LABELS"}
	out.table(trimLastColumn(header, each(allocations, func(a ledger.Allocation) []string {
		return []string{
			ownerText(a.Claim.Owner), portNameText(a.Port), portText(a.Port), addressesText(a.Claim.Addresses),
			workspacesText(a.Claim.Workspace, a.Claim.AlsoIn), timeText(a.Since), labelsText(a.Claim),
		}
	})))
}

func labelsText(claim *ledger.Claim) string { return strings.Join(labelTexts(claim.Labels), ", ") }

func printHolds(out *printer, holds []ledger.Hold) {
	if len(holds) == 0 {
		return
	}
	out.table([]string{"PLANNED FOR", "NAME", "PORT", "ADDRESSES", "WORKSPACE", "HELD UNTIL"}, each(holds, func(h ledger.Hold) []string {
		return []string{ownerText(h.Owner), h.Name, portText(h.Port), addressesText(h.Addresses), workspaceText(h.Workspace), timeText(h.Until)}
	}))
}
