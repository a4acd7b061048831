package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func (p *program) logCommand() *cobra.Command {
	var port, workspace, since string
	command := &cobra.Command{
		Use:   "log POOL",
		Short: "Show what was claimed, changed, taken over and freed",
		Long: `Show a pool's history, oldest first: what was claimed, changed, taken over and
freed, when, and from where. A pool keeps at least its last 100,000 changes.`,
		Example: `  portplan log nodes --since 7d
  portplan log nodes --port 31022`,
		Args:              takes("a POOL"),
		ValidArgsFunction: p.completePoolArgument,
		RunE: p.withLedger(readOnly, func(ctx context.Context, c *connection, args []string) error {
			filter, err := parseEventFilter(port, workspace, since, p.now())
			if err != nil {
				return err
			}
			return p.log(ctx, c, args[0], filter)
		}),
	}
	command.Flags().StringVar(&port, "port", "", "only changes to the owners of this `number`")
	command.Flags().StringVar(&workspace, "workspace", "", "only changes by this `workspace`, or to its claims")
	command.Flags().StringVar(&since, "since", "", "only changes since a `time`: 90m, 12h, 7d, 2w, 2026-03-01 (UTC), or RFC 3339")
	return command
}

// eventFilter keeps the events that match every part that is set.
type eventFilter struct {
	port      int
	workspace string
	since     time.Time
}

func parseEventFilter(port, workspace, since string, now time.Time) (eventFilter, error) {
	filter := eventFilter{workspace: strings.TrimSpace(workspace)}
	var err error
	if port != "" {
		filter.port, err = parsePort(port)
	}
	if since != "" && err == nil {
		filter.since, err = parseTime("--since", since, now)
	}
	return filter, err
}

func (f eventFilter) keeps(e ledger.Event) bool {
	return !e.At.Before(f.since) &&
		(f.workspace == "" || f.workspace == e.Workspace || f.workspace == e.FormerWorkspace) &&
		(f.port == 0 || e.Concerns(f.port))
}

type logJSON struct {
	poolHeaderJSON
	Events []eventJSON `json:"events"`
}

func (p *program) log(ctx context.Context, c *connection, pool string, filter eventFilter) error {
	s, err := c.pool(ctx, pool)
	if err != nil {
		return err
	}
	events, err := c.history(ctx, s.Name)
	if err != nil {
		return err
	}
	events = slices.DeleteFunc(events, func(e ledger.Event) bool { return !filter.keeps(e) })
	switch {
	case p.json:
		return p.out.json(logJSON{newPoolHeaderJSON(s), each(events, newEventJSON)})
	case len(events) == 0:
		p.out.line(plain, "Pool %q has no such change in its history.", s.Name)
	default:
		p.out.table([]string{"TIME", "BY", "ACTION", "OWNER", "CHANGE"}, each(events, func(e ledger.Event) []string {
			return []string{timeText(e.At), e.Workspace, string(e.Action), ownerText(e.Owner), changeText(e)}
		}))
	}
	p.out.closure(s)
	return nil
}

// changeText writes a port as +N if it was added, -N if it was freed, and N if it was kept.
func changeText(e ledger.Event) string {
	signed := func(sign string, list []ledger.Port) []string {
		return each(list, func(port ledger.Port) string { return sign + portText(port) })
	}
	var parts []string
	if numbers := slices.Concat(signed("+", e.Added), signed("-", e.Freed), signed("", e.Kept)); len(numbers) > 0 {
		parts = append(parts, strings.Join(numbers, " "))
	}
	if len(e.Addresses) > 0 {
		parts = append(parts, "on "+addressesText(e.Addresses))
	}
	if e.FormerName != "" {
		parts = append(parts, "was named "+e.FormerName)
	}
	if e.FormerWorkspace != "" {
		parts = append(parts, "from workspace "+e.FormerWorkspace)
	}
	if e.Note != "" {
		parts = append(parts, e.Note)
	}
	return strings.Join(parts, "; ")
}
