package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/cli/statefile"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (p *program) rebuildCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "rebuild STATE...",
		Short: "Put the claims of Terraform states back into the ledger",
		Long: `Put the claims of states back into an empty or a stale ledger, in any order. It
only adds, and takes no claim that was applied with another ledger.

STATE is a file from terraform state pull or tofu state pull, or - for standard
input. Every pool that the states use is closed until you reopen it.`,
		Example: `  terraform state pull | portplan rebuild -
  portplan rebuild platform.tfstate shop.tfstate`,
		Args: takes("a STATE file, or - for standard input", "..."),
		RunE: p.withLedger(readWrite, func(ctx context.Context, c *connection, files []string) error {
			return p.rebuild(ctx, c, files, force)
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "also take the claims of another ledger, or of a copy of this one")
	return command
}

func (p *program) rebuild(ctx context.Context, c *connection, files []string, force bool) error {
	byPool, err := p.readStates(files)
	if err != nil {
		return err
	}
	if len(byPool) == 0 {
		p.out.line(plain, "No state has a portplan resource in a pool. Nothing has changed.")
	}
	// One state may use several stores, so a pool that is refused does not stop the others.
	var refusals problem.List
	printed := false
	for _, pool := range slices.Sorted(maps.Keys(byPool)) {
		done := c.progress("Rebuilding pool %s", pool)
		counts, problems := c.run.Rebuild(ctx, pool, byPool[pool], force)
		done()
		if problems.Failed() {
			refusals.Add(problems)
			continue
		}
		if printed {
			p.out.newline()
		}
		printed = true
		if err := p.printRebuilt(ctx, c, pool, counts); err != nil {
			return err
		}
	}
	return asError(refusals)
}

func (p *program) printRebuilt(ctx context.Context, c *connection, pool string, counts ledger.Rebuilt) error {
	p.out.line(bold, "Pool %q: %d restored, %d already there, %d ended since.", pool, counts.Restored, counts.Confirmed, counts.Ended)
	if counts.Foreign > 0 {
		p.out.paragraph(yellow, "Left out %s of a pool with this name in another store.", problem.Count(counts.Foreign, "resource"))
	}
	s, err := c.snapshot(ctx, pool)
	if err != nil {
		return err
	}
	warnOfClashes(p.out, s)
	p.out.closure(s)
	return nil
}

// readStates checks every file, so that a bad one stops the command before it changes anything.
func (p *program) readStates(files []string) (map[string][]ledger.StateFile, error) {
	var problems problem.List
	byPool := map[string][]ledger.StateFile{}
	for _, file := range files {
		text, err := p.readFile(file)
		if err != nil {
			problems.Errorf(nil, "Cannot read a state", "Nothing has changed: %v.", err)
			continue
		}
		states, err := statefile.Read(text)
		if err != nil {
			problems.Errorf(nil, "Invalid state", "Nothing has changed, because %s %v.", fileText(file), err)
		}
		inPool := map[string][]ledger.State{}
		for _, state := range states {
			inPool[state.Pool] = append(inPool[state.Pool], state)
		}
		for pool, resources := range inPool {
			byPool[pool] = append(byPool[pool], ledger.StateFile{Name: fileText(file), Resources: resources})
		}
	}
	return byPool, asError(problems)
}

func warnOfClashes(out *printer, s *ledger.Snapshot) {
	if len(s.Clashes) > 0 {
		out.newline()
		out.paragraph(yellow, "Warning: %s. Pin one of each pair to another number, or free it with portplan release.",
			problem.Join(each(s.Clashes, ledger.Clash.String)))
	}
}
