package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func (p *program) poolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "pools",
		Short:             "List every pool, how full it is, and whether it is closed",
		Example:           "  portplan pools --store s3://my-bucket/portplan",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              p.withLedger(readOnly, p.pools),
	}
}

type poolJSON struct {
	poolHeaderJSON
	// Ports is null while the pool has claims but no definition.
	Ports *string `json:"ports"`
	counts
}

func newPoolJSON(s *ledger.Snapshot) poolJSON {
	pool := poolJSON{poolHeaderJSON: newPoolHeaderJSON(s), counts: usageOf(s).total()}
	if s.Pool != nil {
		pool.Ports = orNull(s.Pool.Ports().String())
	}
	return pool
}

func (p *program) pools(ctx context.Context, c *connection, _ []string) error {
	snapshots, err := c.poolsInUse(ctx)
	if err != nil {
		return err
	}
	if p.json {
		return p.out.json(each(snapshots, newPoolJSON))
	}
	p.out.table([]string{"POOL", "PORTS", "CLAIMED", "HELD", "AVAILABLE", "FULL", "STATE"}, each(snapshots, poolRow))
	for _, s := range snapshots {
		p.out.closure(s)
	}
	return nil
}

// poolsInUse leaves out the pools that have only their history left.
func (c *connection) poolsInUse(ctx context.Context) ([]*ledger.Snapshot, error) {
	snapshots, err := c.pools(ctx)
	return slices.DeleteFunc(snapshots, func(s *ledger.Snapshot) bool { return !inUse(s) }), err
}

func poolRow(s *ledger.Snapshot) []string {
	total := usageOf(s).total()
	if s.Pool == nil {
		return []string{s.Name, "", strconv.Itoa(total.Claimed), "", "", "", stateText(s)}
	}
	return []string{
		s.Name, rangesText(s.Pool.Ports().String()),
		strconv.Itoa(total.Claimed), strconv.Itoa(total.Held), strconv.Itoa(total.Available), total.fullness(), stateText(s),
	}
}

func stateText(s *ledger.Snapshot) string {
	switch {
	case s.Closure != nil:
		return "CLOSED"
	case s.Pool == nil:
		return "not defined"
	}
	return "open"
}
