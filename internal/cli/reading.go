package cli

import "github.com/spf13/cobra"

// readingCommands returns the commands that look into a ledger and change nothing.
func (p *program) readingCommands() []*cobra.Command {
	commands := []*cobra.Command{p.poolsCommand(), p.statusCommand(), p.workspacesCommand(), p.whoCommand(), p.logCommand(), p.checkCommand(), p.reportCommand()}
	for _, command := range commands {
		command.Flags().BoolVar(&p.json, "json", false, "print JSON")
	}
	return append(commands, p.metricsCommand())
}
