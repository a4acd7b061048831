package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/plandiff"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// markdownRows keeps the Markdown of usual addresses within the 65,536 characters of a comment on GitHub.
const markdownRows = 300

const (
	unknownText   = "(known after apply)"
	sensitiveText = "(sensitive)"
)

// actionWords gives each action's label. Markdown colours a line of a diff by its first character.
var actionWords = [...]string{
	plandiff.Moved: "! MOVED", plandiff.Freed: "- FREED", plandiff.Shrunk: "- SHRUNK",
	plandiff.Unknown: "? unknown", plandiff.Grown: "+ grown", plandiff.Added: "+ added",
}

var changeHeader = []string{"  CHANGE", "PORT", "RESOURCE", "NAME", "POOL"}

func (p *program) diffCommand() *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:   "diff [PLAN]",
		Short: "Show the ports that a plan adds, moves or frees",
		Long: `Show the ports that a plan adds, moves or frees, one on each line. PLAN is the
output of terraform show -json or tofu show -json, and is standard input by
default. It needs no store.`,
		Example: `  terraform plan -out=plan
  terraform show -json plan | portplan diff
  terraform show -json plan | portplan diff --markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			changes, err := p.readChanges(cmp.Or(cmp.Or(args...), "-"))
			if err != nil {
				return err
			}
			if markdown {
				printChangesAsMarkdown(p.out, changes)
			} else {
				printChanges(p.out, changes)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, for a pull request or a job's summary")
	return command
}

func (p *program) readChanges(file string) ([]plandiff.Change, error) {
	text, err := p.readFile(file)
	if err != nil {
		return nil, failuref("Cannot read the plan", "Check the PLAN argument: %v.", err)
	}
	changes, err := plandiff.Changes(text)
	if err != nil {
		return nil, failuref("Cannot read the plan", "For diff, %s %v", fileText(file), err)
	}
	return changes, nil
}

func printChanges(out *printer, changes []plandiff.Change) {
	if len(changes) == 0 {
		out.line(green, "%s", changesSummary(changes))
		return
	}
	colour := green
	switch gravest := changes[0].Action; {
	case gravest < plandiff.Unknown:
		colour = red
	case gravest == plandiff.Unknown:
		colour = yellow
	}
	out.line(colour, "%s", changesSummary(changes))
	out.newline()
	out.table(changeHeader, each(changes, changeRow))
}

// printChangesAsMarkdown puts users' text in a code block, where it is never markup. Nothing
// can close the block, since the printer escapes line breaks and each line starts with a label.
func printChangesAsMarkdown(out *printer, changes []plandiff.Change) {
	out.line(plain, "**%s**", changesSummary(changes))
	if len(changes) == 0 {
		return
	}
	shown := changes[:min(len(changes), markdownRows)]
	out.newline()
	out.line(plain, "```diff")
	out.table(changeHeader, each(shown, changeRow))
	out.line(plain, "```")
	if len(shown) < len(changes) {
		out.newline()
		out.line(plain, "These are the first %d of %d. `portplan diff` without `--markdown` lists all.", len(shown), len(changes))
	}
}

func changesSummary(changes []plandiff.Change) string {
	if len(changes) == 0 {
		return "The plan adds, moves and frees no port."
	}
	var counts [len(actionWords)]int
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for action, count := range counts {
		if _, word, _ := strings.Cut(actionWords[action], " "); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, strings.ToLower(word)))
		}
	}
	return "Ports: " + strings.Join(parts, ", ") + "."
}

func changeRow(change plandiff.Change) []string {
	// across words what the change does to one side of a port.
	across := func(text func(*plandiff.Port) string) string {
		if change.Before == nil || change.After == nil || text(change.Before) == text(change.After) {
			return text(change.Latest())
		}
		return orDash(text(change.Before)) + " -> " + orDash(text(change.After))
	}
	name := func(port *plandiff.Port) string { return port.Name }
	return []string{actionWords[change.Action], across(plannedNumbersText), change.Latest().Address, across(name), across(plannedPoolText)}
}

func plannedNumbersText(port *plandiff.Port) string {
	switch {
	case port.NumberSensitive:
		return sensitiveText
	case !port.Known():
		return unknownText
	}
	text := strings.TrimSuffix(port.Block.String()+"/"+port.Protocol, "/")
	if port.Owned > port.Block.Size {
		text += " of " + ports.Block{Start: port.Block.Start, Size: port.Owned}.String()
	}
	return text
}

func plannedPoolText(port *plandiff.Port) string {
	switch {
	case port.PoolSensitive:
		return sensitiveText
	case port.PoolUnknown:
		return unknownText
	}
	return port.Pool
}
