package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (p *program) releaseCommand() *cobra.Command {
	var flags releaseFlags
	var olderThan string
	command := &cobra.Command{
		Use:   "release ([POOL] --workspace PATTERN | POOL KIND/NAME...)",
		Short: "Free the claims of workspaces that no longer exist",
		Long: `Free claims that no state will ever destroy, in one pool or in all. Without --yes
it only shows them, and those that it spares.

In a PATTERN, * is any text. It spares a claim that has also been seen under a
workspace name outside the patterns, and one that the rebuild of a closed pool has
found in a state. A pool's own definition is freed only by name.

KIND is app, service, port or pool. With both --workspace and names, it frees the
named claims of those workspaces.`,
		Example: `  portplan release --workspace shop/preview-41
  portplan release --workspace 'shop/preview-*' --older-than 14d --yes
  portplan release nodes app/shop/web service/shop/web --yes`,
		ValidArgsFunction: p.completePoolArgument,
	}
	command.RunE = p.withLedger(readWrite, func(ctx context.Context, c *connection, args []string) error {
		if command.Flags().Changed("older-than") {
			flags.olderThan = &olderThan
		}
		request, err := parseRelease(flags, args, p.now())
		if err != nil {
			return err
		}
		return p.release(ctx, c, request)
	})
	command.Flags().StringArrayVar(&flags.workspaces, "workspace", nil, "free the claims of the workspaces that match this `pattern`; may be repeated")
	command.Flags().StringArrayVar(&flags.except, "except", nil, "spare the workspaces that match this `pattern`; may be repeated")
	command.Flags().StringVar(&olderThan, "older-than", "", "spare a workspace that has changed, in any pool, within this `time`: 12h, 14d, 2w, or since a date")
	command.Flags().BoolVar(&flags.confirmed, "yes", false, "free them, rather than show them")
	return command
}

func (p *program) release(ctx context.Context, c *connection, r releaseRequest) error {
	pools, err := poolsToRelease(ctx, c, r)
	if err != nil {
		return err
	}
	if !r.Before.IsZero() {
		all := pools
		if r.pool != nil {
			if all, err = c.pools(ctx); err != nil {
				return err
			}
		}
		r.learnAges(all)
	}
	problems := r.checkPatterns(pools)
	if problems.Failed() {
		return failure(problems)
	}
	p.err.problems(problems)

	changes := false
	for _, s := range pools {
		if !inUse(s) && r.pool == nil {
			continue
		}
		outcome, err := releaseIn(ctx, c, s, r)
		if err != nil {
			return err
		}
		outcome.print(p.out, r.confirmed)
		changes = changes || len(outcome.freed)+len(outcome.abandoned) > 0
	}
	switch {
	case !changes:
		p.out.line(plain, "There is nothing to free.")
	case !r.confirmed:
		p.out.line(plain, "Nothing has changed: add --yes once nothing uses these ports.")
	}
	return nil
}

func poolsToRelease(ctx context.Context, c *connection, r releaseRequest) ([]*ledger.Snapshot, error) {
	if r.pool == nil {
		return c.pools(ctx)
	}
	s, err := c.pool(ctx, *r.pool)
	return []*ledger.Snapshot{s}, err
}

// releaseOutcome is what a release does to one pool, or would do.
type releaseOutcome struct {
	// snapshot is the pool as the command leaves it.
	snapshot *ledger.Snapshot
	freed    []*ledger.Claim
	spared   []sparedClaim
	// abandoned has the workspaces for which a closed pool stops waiting.
	abandoned []string
}

func releaseIn(ctx context.Context, c *connection, s *ledger.Snapshot, r releaseRequest) (releaseOutcome, error) {
	act, doing := c.reader.Choose, "Choosing"
	if r.confirmed {
		act, doing = c.run.Release, "Releasing"
	}
	done := c.progress("%s claims in pool %s", doing, s.Name)
	choice, problems := act(ctx, s.Name, r.Selection)
	done()
	if problems.Failed() {
		return releaseOutcome{}, failure(problems)
	}
	outcome := releaseOutcome{snapshot: s, freed: choice.Freed, spared: r.spared(s, choice), abandoned: r.abandoned(s, choice)}
	var err error
	if r.confirmed && s.Closure != nil {
		outcome.snapshot, err = c.snapshot(ctx, s.Name)
	}
	return outcome, err
}

// print says nothing of an open pool that the release does not concern.
func (o releaseOutcome) print(out *printer, confirmed bool) {
	pool := o.snapshot.Name
	frees, spares, stops := "This would free", "This would spare", "would stop"
	if confirmed {
		frees, spares, stops = "Freed", "Spared", "has stopped"
	}
	if len(o.freed) > 0 {
		out.paragraph(bold, "%s %s in pool %q:", frees, claimsText(o.freed), pool)
		printClaims(out, o.freed)
	}
	if len(o.spared) > 0 {
		out.paragraph(bold, "%s %s in pool %q:", spares, problem.Count(len(o.spared), "claim"), pool)
		out.table([]string{"OWNER", "PORTS", "WORKSPACE", "WHY"}, each(o.spared, func(claim sparedClaim) []string {
			return []string{ownerText(claim.Owner), claim.Numbers().String(), workspacesText(claim.Workspace, claim.AlsoIn), claim.why}
		}))
		out.newline()
	}
	if len(o.abandoned) > 0 {
		out.paragraph(bold, "Pool %q %s waiting for the state of %s.", pool, stops, problem.JoinQuoted(o.abandoned))
	}
	if o.snapshot.Closure != nil {
		out.closure(o.snapshot)
		out.newline()
	}
}

func printClaims(out *printer, claims []*ledger.Claim) {
	out.table([]string{"OWNER", "PORTS", "ADDRESSES", "WORKSPACE"}, each(claims, func(claim *ledger.Claim) []string {
		return []string{ownerText(claim.Owner), claim.Numbers().String(), addressesText(claim.Addresses), workspacesText(claim.Workspace, claim.AlsoIn)}
	}))
	out.newline()
}

func claimsText(claims []*ledger.Claim) string {
	numbers := 0
	for _, claim := range claims {
		numbers += claim.Numbers().Len()
	}
	return problem.Count(len(claims), "claim") + " with " + problem.Count(numbers, "port")
}
