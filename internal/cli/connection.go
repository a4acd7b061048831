package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// access is what a command may do to the ledger.
type access bool

const (
	readOnly  access = true
	readWrite access = false
)

// connection is an open ledger.
type connection struct {
	store store.Store
	run   *ledger.Run
	// reader never writes, so that looking for a pool cannot create it.
	reader *ledger.Run
	// progress shows what is being waited for, until the function that it returns is called.
	progress func(format string, args ...any) (done func())
}

// withLedger makes a command's action from one that needs the ledger.
func (p *program) withLedger(access access, action func(ctx context.Context, c *connection, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c, err := p.connect(command.Context(), access)
		if err != nil {
			return err
		}
		defer c.close()
		return action(command.Context(), c, args)
	}
}

// connect sends the store no request.
func (p *program) connect(ctx context.Context, access access) (*connection, error) {
	location := dial.NamedLocation(p.revealedLocation())
	if location == "" {
		if _, err := os.Stat(dial.DefaultLocation); err != nil {
			return nil, failuref("No ledger", "This folder has no %s. Give --store, or set PORTPLAN_STORE, to what the provider uses: "+
				"the path of a file, or a %s address. To rebuild a lost %[1]s here, give --store %[1]s.", dial.DefaultLocation, store.Schemes)
		}
		location = dial.DefaultLocation
	}
	opened, err := dial.Open(ctx, location)
	if err != nil {
		return nil, failuref("Invalid store", "Check --store, or PORTPLAN_STORE: %v.", err)
	}
	options := ledger.Options{Workspace: person(), ReadOnly: true, DefaultFile: dial.DefaultPath(), Program: programPath(), Describe: topology.Contents, Now: p.now}
	reader := ledger.NewRun(opened, options)
	options.ReadOnly = access == readOnly
	return &connection{store: opened, run: ledger.NewRun(opened, options), reader: reader, progress: p.err.progress}, nil
}

func (c *connection) close() { c.store.Close() }

// person names whoever runs the command, for the pool's history.
func person() string {
	if name := strings.TrimSpace(os.Getenv("PORTPLAN_WORKSPACE")); name != "" {
		return name
	}
	name := "someone"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return name + "@" + cmp.Or(host, "localhost")
}

// programPath returns "" if the command was started as portplan, when advice needs no other way to run it.
func programPath() string {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "portplan" {
		return ""
	}
	return os.Args[0]
}

// pool reads a pool that exists, or once did.
func (c *connection) pool(ctx context.Context, name string) (*ledger.Snapshot, error) {
	name = strings.TrimSpace(name)
	if strings.Contains(name, "://") || store.MayHoldSecret(name) {
		return nil, errors.New("that is a store's address, not a pool: put --store before it")
	}
	snapshot, err := c.snapshot(ctx, name)
	if err != nil || inUse(snapshot) {
		return snapshot, err
	}
	// A pool that was destroyed has only its history.
	events, err := c.history(ctx, name)
	if err != nil || len(events) > 0 {
		return snapshot, err
	}
	names, _ := c.reader.Pools(ctx) // They only improve the message.
	known := " It has no pools at all: check --store, or PORTPLAN_STORE."
	if len(names) > 0 {
		known = cmp.Or(problem.Suggest(name, names), " It has "+problem.JoinQuoted(names)+".")
	}
	return nil, failuref("Pool not found", "The ledger in %s has no pool %s.%s", c.store, problem.Quote(name), known)
}

// pools reads every pool, destroyed ones too.
func (c *connection) pools(ctx context.Context) ([]*ledger.Snapshot, error) {
	done := c.progress("Listing the pools in %s", c.store)
	names, problems := c.reader.Pools(ctx)
	done()
	if problems.Failed() {
		return nil, failure(problems)
	}
	if len(names) == 0 {
		return nil, failuref("No ledger", "There is no pool in %s. Check that --store, or PORTPLAN_STORE, is what the provider uses.", c.store)
	}
	snapshots := make([]*ledger.Snapshot, len(names))
	for i, name := range names {
		snapshot, err := c.snapshot(ctx, name)
		if err != nil {
			return nil, err
		}
		snapshots[i] = snapshot
	}
	return snapshots, nil
}

func (c *connection) poolOrAll(ctx context.Context, name string) ([]*ledger.Snapshot, error) {
	if name == "" {
		return c.pools(ctx)
	}
	snapshot, err := c.pool(ctx, name)
	return []*ledger.Snapshot{snapshot}, err
}

func (c *connection) snapshot(ctx context.Context, name string) (*ledger.Snapshot, error) {
	defer c.progress("Reading pool %s", name)()
	snapshot, problems := c.reader.Snapshot(ctx, name)
	return snapshot, asError(problems)
}

func (c *connection) history(ctx context.Context, name string) ([]ledger.Event, error) {
	defer c.progress("Reading the history of pool %s", name)()
	events, problems := c.reader.History(ctx, name)
	return events, asError(problems)
}

// inUse is false for a pool that never existed, or was destroyed with all its claims.
func inUse(s *ledger.Snapshot) bool { return len(s.Claims) > 0 || s.Closure != nil }
