package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (p *program) reopenCommand() *cobra.Command {
	var all, force bool
	command := &cobra.Command{
		Use:   "reopen (POOL | --all)",
		Short: "Let a closed pool give ports again",
		Long: `Let a closed pool give ports again. It refuses until a rebuild has found each of
its claims in a state, and has seen each workspace that the ledger knows of.

--force is final for the states that closed the pool. Any other that shows a loss
closes it again. With --all, it leaves closed a pool in which one of this ledger's
own states has shown a loss: name that pool to force it.`,
		Example: `  portplan reopen nodes
  portplan reopen --all --force   # after a switchover that lost nothing`,
		Args: func(command *cobra.Command, args []string) error {
			if all && len(args) > 0 {
				return errors.New("give a POOL or --all, not both")
			}
			if all {
				return nil
			}
			return takes("a POOL, or --all")(command, args)
		},
		ValidArgsFunction: p.completePoolArgument,
		RunE: p.withLedger(readWrite, func(ctx context.Context, c *connection, args []string) error {
			if all {
				return p.reopenAll(ctx, c, force)
			}
			s, err := c.pool(ctx, args[0])
			if err != nil {
				return err
			}
			return asError(p.reopen(ctx, c, s, force))
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "reopen every closed pool")
	command.Flags().BoolVar(&force, "force", false, "go on without the missing states, and keep the claims that the ledger has")
	return command
}

// reopenAll goes on past a pool that has to stay closed.
func (p *program) reopenAll(ctx context.Context, c *connection, force bool) error {
	pools, err := c.pools(ctx)
	if err != nil {
		return err
	}
	var refusals problem.List
	for _, s := range pools {
		// This is the routine after a switchover, so it must not override a real loss unseen.
		refusals.Add(p.reopen(ctx, c, s, force && !s.Closure.ProvesLoss()))
	}
	return asError(refusals)
}

// reopen asks the ledger about an open pool too, since that may record what the store's address says of failovers.
func (p *program) reopen(ctx context.Context, c *connection, s *ledger.Snapshot, force bool) problem.List {
	done := c.progress("Reopening pool %s", s.Name)
	problems := c.run.Reopen(ctx, s.Name, force)
	done()
	switch {
	case problems.Failed():
		return problems
	case s.Closure == nil:
		p.out.line(plain, "Pool %q is open already.", s.Name)
		return nil
	}
	p.out.line(plain, "Pool %q is open, with %s.", s.Name, problem.Count(s.Claimed.Len(), "claimed port"))
	// After a false alarm nothing was rebuilt, and there is nothing to check.
	rebuilt := len(s.Unconfirmed) < len(s.Claims)
	if rebuilt && len(s.Workspaces) > 0 {
		p.out.paragraph(plain, "It has claims of %s. If another workspace uses the pool, rebuild from it now: its ports count as free.", problem.JoinQuoted(s.Workspaces))
	}
	if rebuilt && len(s.Unconfirmed) > 0 {
		p.out.newline()
		p.out.paragraph(plain, "No state has shown these claims. They keep their ports until you free them with portplan release:")
		printClaims(p.out, s.Unconfirmed)
	}
	warnOfClashes(p.out, s)
	return nil
}
