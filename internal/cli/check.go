package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/inuse"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

func (p *program) checkCommand() *cobra.Command {
	var files, addresses []string
	command := &cobra.Command{
		Use:   "check POOL",
		Short: "Find a pool's faults, and ports taken outside Terraform",
		Long: `Find a closed pool, two owners of a port, and services whose backend has lost
its port. The exit status is 1 if there is a fault.

With --against, also find the ports in use that nobody has claimed or excluded,
and list the claims that nothing uses, which are no fault.`,
		Example: `  portplan check nodes
  kubectl get services,pods -A -o json | portplan check nodes --against -
  nomad operator api '/v1/allocations?namespace=*&resources=true' > nomad.json
  curl "$MARATHON/v2/apps?embed=apps.tasks" > marathon.json
  portplan check agents --against nomad.json --against marathon.json
  ssh 10.0.0.5 ss -Hltun | portplan check fleet --against - --address 10.0.0.5`,
		Args:              takes("a POOL"),
		ValidArgsFunction: p.completePoolArgument,
		RunE: p.withLedger(readOnly, func(ctx context.Context, c *connection, args []string) error {
			if len(addresses) > 0 && len(files) == 0 {
				return errors.New("--address says which host --against is about, so give both")
			}
			if err := checkAddresses(addresses...); err != nil {
				return err
			}
			return p.check(ctx, c, args[0], files, inuse.Host(addresses...))
		}),
	}
	command.Flags().StringArrayVar(&files, "against", nil, "a `file` that shows what is in use, or - for standard input; may be repeated")
	command.Flags().StringSliceVar(&addresses, "address", nil, "compare one host only, which has these `addresses`")
	return command
}

func (p *program) check(ctx context.Context, c *connection, pool string, files, host []string) error {
	sightings, err := p.readSightings(files)
	if err != nil {
		return err
	}
	s, err := c.pool(ctx, pool)
	if err != nil {
		return err
	}
	found := findings{snapshot: s}
	found.lost, err = lostBackends(ctx, c, s)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		found.comparison = new(inuse.Compare(s, sightings, host))
		found.hostUnknown = s.Pool.UniquePer().Address && len(host) == 0 && !inuse.NamesHosts(sightings)
	}

	if p.json {
		err = p.out.json(found.json())
	} else {
		found.print(p.out)
	}
	if err == nil && len(found.faults()) > 0 {
		return errFault
	}
	return err
}

// lostBackends reads the other pools only if this one lacks some backend's app.
func lostBackends(ctx context.Context, c *connection, s *ledger.Snapshot) ([]topology.Loss, error) {
	dependencies, err := topology.DependenciesIn(s)
	if err != nil {
		return nil, damaged(err)
	}
	lost, err := topology.LostBackends(dependencies, []*ledger.Snapshot{s})
	if err != nil || len(lost) == 0 {
		return nil, damaged(err)
	}
	pools, err := c.pools(ctx)
	if err != nil {
		return nil, err
	}
	lost, err = topology.LostBackends(dependencies, pools)
	return lost, damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return failuref("Damaged record", "In the ledger, %v. If it is damaged, %s.", err, store.RebuildAdvice)
}
