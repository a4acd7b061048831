package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func (p *program) reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report",
		Short: "Write one HTML page of every pool: its map, and a table to search",
		Long: `Write one self-contained HTML page of every pool to standard output: a map whose
parts name their owner, and a table to search, filter and sort. It answers as who
and status do, and makes no request.`,
		Example:           "  portplan report > ports.html",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              p.withLedger(readOnly, p.report),
	}
}

// reportJSON is what report --json prints.
type reportJSON struct {
	At    time.Time        `json:"at"`
	Pools []reportPoolJSON `json:"pools"`
}

type reportPoolJSON struct {
	summary
	// Ranges has range text for each use. The held numbers are in one other too.
	Ranges      map[use]string    `json:"ranges"`
	Allocations []claimedPortJSON `json:"allocations"`
	Holds       []holdJSON        `json:"holds"`
}

func newReportPoolJSON(s *ledger.Snapshot) reportPoolJSON {
	u := usageOf(s)
	ranges := map[use]string{
		claimed: u.claimed.String(), held: u.held.String(), available: u.available.String(), static: u.static.String(), excluded: u.excluded.String(),
	}
	return reportPoolJSON{summarise(s, ""), ranges, each(s.Allocations, newClaimedPortJSON), each(plannedHolds(s), newHoldJSON)}
}

func (p *program) report(ctx context.Context, c *connection, _ []string) error {
	if p.out.terminal && !p.json {
		return errors.New("the report is an HTML page: send it to a file, as in portplan report > ports.html")
	}
	snapshots, err := c.pools(ctx)
	if err != nil {
		return err
	}
	now := p.now().UTC().Truncate(time.Second)
	if p.json {
		snapshots = slices.DeleteFunc(snapshots, func(s *ledger.Snapshot) bool { return !inUse(s) })
		return p.out.json(reportJSON{now, each(snapshots, newReportPoolJSON)})
	}
	data, err := newPageData(now, snapshots, c.histories(ctx))
	if err != nil {
		return err
	}
	return writePage(p.out, data)
}
