package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

func (p *program) releaseCommand() *cobra.Command {
	var workspace string
	var confirmed bool
	command := &cobra.Command{
		Use:   "release POOL (--workspace W | KIND/NAME...)",
		Short: "Free the claims of a workspace that no longer exists",
		Long: `Free claims that no state will ever destroy. Without --yes it only shows them.

KIND is app, service or pool. With both --workspace and names, it frees the named
claims of that workspace. A pool's own definition is freed only by name. While
the pool is closed, a claim that a rebuild has found in a state is never freed.

A claim belongs to the workspace that last changed it. After terraform state mv,
or a rename of the workspace, live claims still show the old name.`,
		Example: `  portplan release nodes --workspace shop/preview-41
  portplan release nodes app/shop/web service/shop/web --yes`,
		Args:              takes("a POOL", "..."),
		ValidArgsFunction: p.completePoolArgument,
		RunE: p.withLedger(readWrite, func(ctx context.Context, c *connection, args []string) error {
			selection, err := parseSelection(workspace, args[1:])
			if err != nil {
				return err
			}
			return p.release(ctx, c, args[0], selection, confirmed)
		}),
	}
	command.Flags().StringVar(&workspace, "workspace", "", "free the claims last applied from this `workspace`")
	command.Flags().BoolVar(&confirmed, "yes", false, "free them, rather than show them")
	return command
}

func parseSelection(workspace string, owners []string) (ledger.Selection, error) {
	var selection ledger.Selection
	if workspace = strings.TrimSpace(workspace); workspace != "" {
		selection.Workspaces = []string{workspace}
	}
	if workspace == "" && len(owners) == 0 {
		return selection, errors.New("release needs --workspace, or the claims to free, as in app/web")
	}
	for _, text := range owners {
		kind, name, _ := strings.Cut(strings.TrimSpace(text), "/")
		owner := ledger.Owner{Kind: ledger.Kind(strings.ToLower(kind)), Name: name}
		if name == "" || !slices.Contains([]ledger.Kind{ledger.App, ledger.Service, ledger.PortKind, ledger.Pool}, owner.Kind) {
			return selection, fmt.Errorf("%s names no claim: write app/NAME, service/NAME, port/NAME or pool/NAME", problem.Quote(text))
		}
		selection.Owners = append(selection.Owners, owner)
	}
	return selection, nil
}

func (p *program) release(ctx context.Context, c *connection, pool string, selection ledger.Selection, confirmed bool) error {
	s, err := c.pool(ctx, pool)
	if err != nil {
		return err
	}
	if err := checkSelection(s, selection); err != nil {
		return err
	}
	choice, problems := c.reader.Choose(ctx, s.Name, selection)
	if problems.Failed() {
		return failure(problems)
	}
	claims := choice.Freed
	if !confirmed {
		printClaims(p.out, claims)
		p.out.paragraph(plain, "This would free %s in pool %q. Nothing has changed: add --yes once nothing uses these ports.", claimsText(claims), s.Name)
		p.out.closure(s)
		return nil
	}

	done := c.progress("Releasing claims in pool %s", s.Name)
	choice, problems = c.run.Release(ctx, s.Name, selection)
	claims = choice.Freed
	done()
	if problems.Failed() {
		return failure(problems)
	}
	printClaims(p.out, claims)
	p.out.paragraph(plain, "Freed %s in pool %q.", claimsText(claims), s.Name)
	s, err = c.snapshot(ctx, s.Name)
	if err != nil {
		return err
	}
	p.out.closure(s)
	return nil
}

// checkSelection refuses what is probably a slip of the keyboard.
func checkSelection(s *ledger.Snapshot, selection ledger.Selection) error {
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Workspaces, s.Awaited))))
	if len(selection.Workspaces) > 0 && !slices.ContainsFunc(known, selection.Names) {
		return failuref("Workspace not found", "Pool %q has no claim of workspace %s.%s To list those that have one, run portplan status %[1]s. What plans hold needs no release: it expires.",
			s.Name, problem.Quote(selection.Workspaces[0]), problem.Suggest(selection.Workspaces[0], known))
	}
	return nil
}

func printClaims(out *printer, claims []*ledger.Claim) {
	if len(claims) == 0 {
		return
	}
	out.table([]string{"OWNER", "PORTS", "ADDRESSES", "WORKSPACE"}, each(claims, func(claim *ledger.Claim) []string {
		return []string{ownerText(claim.Owner), claim.Numbers().String(), addressesText(claim.Addresses), workspaceText(claim.Workspace)}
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
