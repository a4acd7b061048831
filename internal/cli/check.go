package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/inuse"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// checkOptions is the flags of check.
type checkOptions struct {
	files, addresses []string
	// maxFull is nil without --max-full.
	maxFull *percentage
}

func (p *program) checkCommand() *cobra.Command {
	var options checkOptions
	var maxFull percentage
	command := &cobra.Command{
		Use:   "check [POOL]",
		Short: "Find faults in pools, and ports taken outside Terraform",
		Long: `Find a closed pool, two owners of a port, and services whose backend has lost
its port, in one pool or in all. The exit status is 1 if there is a fault. What
is outside a pool's teams, protocols or required_labels is listed, as no fault.

With --against, also find the ports in use that nobody has claimed or excluded,
and list the claims that nothing uses, which are no fault.`,
		Example: `  portplan check --max-full 80
  kubectl get services,pods -A -o json | portplan check nodes --against -
  nomad operator api '/v1/allocations?namespace=*&resources=true' > nomad.json
  curl "$MARATHON/v2/apps?embed=apps.tasks" > marathon.json
  portplan check agents --against nomad.json --against marathon.json
  ssh 10.0.0.5 ss -Hltun | portplan check fleet --against - --address 10.0.0.5`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: p.completePoolArgument,
	}
	command.RunE = p.withLedger(readOnly, func(ctx context.Context, c *connection, args []string) error {
		if command.Flags().Changed("max-full") {
			options.maxFull = &maxFull
		}
		switch {
		case len(options.addresses) > 0 && len(options.files) == 0:
			return errors.New("--address says which host --against is about, so give both")
		case len(args) == 1:
			return p.checkOne(ctx, c, args[0], options)
		case len(options.files) > 0:
			return errors.New("--against needs the POOL that gives the ports of those hosts")
		}
		return p.checkAll(ctx, c, options)
	})
	command.Flags().StringArrayVar(&options.files, "against", nil, "a `file` that shows what is in use, or - for standard input; may be repeated")
	command.Flags().StringSliceVar(&options.addresses, "address", nil, "compare one host only, which has these `addresses`")
	command.Flags().Var(&maxFull, "max-full", "a pool, role or team that is fuller than this `percentage` is a fault")
	return command
}

func (p *program) checkOne(ctx context.Context, c *connection, pool string, options checkOptions) error {
	if err := checkAddresses(options.addresses...); err != nil {
		return err
	}
	sightings, err := p.readSightings(options.files)
	if err != nil {
		return err
	}
	s, err := c.pool(ctx, pool)
	if err != nil {
		return err
	}
	found := examine(s, options)
	found.lost, err = lostBackends(ctx, c, s)
	if err != nil {
		return err
	}
	if len(options.files) > 0 {
		found.comparison = new(inuse.Compare(s, sightings, inuse.Host(options.addresses...)))
	}
	return p.conclude([]findings{found}, found.json())
}

func (p *program) checkAll(ctx context.Context, c *connection, options checkOptions) error {
	snapshots, err := c.poolsInUse(ctx)
	if err != nil {
		return err
	}
	lost, err := lostBackendsByPool(snapshots)
	if err != nil {
		return err
	}
	if len(snapshots) == 0 && !p.json {
		p.out.line(plain, "Every pool has been destroyed, so there is nothing to check.")
	}
	all := each(snapshots, func(s *ledger.Snapshot) findings {
		found := examine(s, options)
		found.lost = lost[s.Name]
		return found
	})
	return p.conclude(all, each(all, findings.json))
}

// examine finds what needs only the pool itself.
func examine(s *ledger.Snapshot, options checkOptions) findings {
	found := findings{snapshot: s, violations: topology.Violations(s)}
	if options.maxFull != nil {
		found.overfull = overfull(s, *options.maxFull)
	}
	return found
}

// conclude prints findings, or their JSON, and returns errFault if there is one among them.
func (p *program) conclude(all []findings, asJSON any) error {
	if p.json {
		if err := p.out.json(asJSON); err != nil {
			return err
		}
	} else {
		for _, found := range all {
			found.print(p.out)
		}
	}
	if slices.ContainsFunc(all, func(found findings) bool { return len(found.faults()) > 0 }) {
		return errFault
	}
	return nil
}
