// Package cli is the portplan command. It parses arguments, asks the ledger, and
// prints the answer; it holds no rules about ports.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// The exit statuses.
const (
	exitWell        = 0
	exitFault       = 1
	exitCouldNotRun = 2
)

// errFault ends a command that has already printed the faults that it found.
var errFault = errors.New("found a fault")

// program is what the commands share.
type program struct {
	stdin    io.Reader
	out, err *printer
	now      func() time.Time

	// location and json are the values of --store and --json.
	location string
	json     bool
	// hidden has the text that each stand-in among the arguments replaces.
	hidden map[string]string
}

// Main runs the command that the process was started with, and returns its exit status.
func Main(version string) int {
	p := &program{stdin: os.Stdin, out: newPrinter(os.Stdout), err: newPrinter(os.Stderr), now: time.Now}
	return p.run(context.Background(), version, os.Args[1:])
}

func (p *program) run(ctx context.Context, version string, args []string) int {
	root := p.rootCommand(version)
	root.SetArgs(p.hideAddresses(args))
	root.SetOut(p.out)
	root.SetErr(p.err)
	command, err := root.ExecuteContextC(ctx)
	if flushErr := p.out.flush(); flushErr != nil {
		err = failuref("Cannot write the output", "%v.", flushErr)
	}
	defer p.err.flush() //nolint:errcheck // There is nowhere left to report it.

	var failed failure
	switch {
	case err == nil:
		return exitWell
	case errors.Is(err, errFault):
		return exitFault
	case errors.As(err, &failed):
		p.err.problems(problem.List(failed))
	default:
		p.err.usageError(err, command.CommandPath())
	}
	return exitCouldNotRun
}

func (p *program) rootCommand(version string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "portplan",
		Short: "Look into a portplan ledger, and repair it",
		Long: `Look into the ledger of the portplan provider, and repair it.

Exit status: 0 if all is well, 1 if check found a fault, 2 if the command could
not run.`,
		Example: `  export PORTPLAN_STORE=postgres://portplan@db.example.com/portplan
  portplan who 31022
  portplan status nodes`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&p.location, "store", "", "the ledger's `location` (default $PORTPLAN_STORE, or ./portplan.db)")

	root.AddGroup(&cobra.Group{ID: "look", Title: "Commands that only read:"}, &cobra.Group{ID: "change", Title: "Commands that change the ledger:"})
	for _, command := range append(p.readingCommands(), p.diffCommand()) {
		command.GroupID = "look"
		root.AddCommand(command)
	}
	for _, command := range []*cobra.Command{p.releaseCommand(), p.rebuildCommand(), p.reopenCommand()} {
		command.GroupID = "change"
		root.AddCommand(command)
	}
	return root
}

// failure is why a command could not run. Any other error is a mistake in its usage.
type failure problem.List

func (f failure) Error() string { return problem.List(f).Errors()[0].Summary }

func failuref(summary, format string, args ...any) error {
	return failure{{Summary: summary, Detail: fmt.Sprintf(format, args...)}}
}

// asError returns nil unless the list holds an error.
func asError(problems problem.List) error {
	if !problems.Failed() {
		return nil
	}
	return failure(problems)
}
