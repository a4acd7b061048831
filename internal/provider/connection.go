package provider

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// settings is the provider's arguments.
type settings struct {
	Store     maybe.String `json:"store"`
	Workspace maybe.String `json:"workspace"`
}

// connection is the ledger that a provider's resources and data sources share.
type connection struct {
	// run is nil while the store is unknown: the default would be the wrong ledger.
	run        *ledger.Run
	dependents *dependents
	// disposable says that the ledger is a new default file on a CI runner, and
	// that no one has been told yet.
	disposable atomic.Bool
}

func environment(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// connect starts a run. It sends the store no request.
func (c *connection) connect(ctx context.Context, given settings) problem.List {
	var problems problem.List
	c.run = nil
	options := ledger.Options{
		Workspace:   workspaceName(ctx, &problems, given.Workspace),
		Repair:      repairStep(&problems),
		Program:     os.Args[0],
		Describe:    topology.Contents,
		DefaultFile: dial.DefaultPath(),
		Now:         time.Now,
	}
	if given.Store.Unknown || problems.Failed() {
		return problems
	}
	location := dial.NamedLocation(given.Store.Value)
	opened, err := dial.Open(ctx, cmp.Or(location, dial.DefaultLocation))
	if err != nil {
		// With a path, Terraform would print the line that holds the password.
		problems.Errorf(nil, "Invalid store", "Check the provider's store, or PORTPLAN_STORE: %v.", err)
		return problems
	}
	_, err = os.Stat(dial.DefaultLocation)
	c.disposable.Store(location == "" && errors.Is(err, fs.ErrNotExist) && onRunner())
	c.run = ledger.NewRun(opened, options)
	c.dependents = &dependents{}
	return nil
}

func repairStep(problems *problem.List) ledger.Repair {
	repair := ledger.Repair(strings.ToLower(environment("PORTPLAN_REPAIR")))
	if !slices.Contains([]ledger.Repair{ledger.NoRepair, ledger.Resume, ledger.Rename, ledger.Rebuild, ledger.Done}, repair) {
		problems.Errorf(nil, "Invalid PORTPLAN_REPAIR", "PORTPLAN_REPAIR is %s. Set it to %q, %q, %q or %q for one run, or unset it.",
			problem.Quote(string(repair)), ledger.Resume, ledger.Rename, ledger.Rebuild, ledger.Done)
	}
	return repair
}

// onRunner reports whether this is a CI job, an Atlantis run or an HCP Terraform run.
func onRunner() bool {
	signs := []string{"CI", "TF_IN_AUTOMATION", "TF_BUILD", "JENKINS_URL", "ATLANTIS_TERRAFORM_VERSION", "TFC_RUN_ID"}
	return slices.ContainsFunc(signs, func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(environment(name)))
	})
}

func (c *connection) warnOfDisposableLedger(problems *problem.List) {
	first := c.disposable.Swap(false)
	if first {
		problems.Warnf(nil, "Ledger will be thrown away",
			"No store is set, so the ledger is a new file, %s, on what looks like a CI runner. It will be thrown away with the runner, and the next run could not give ports safely. "+
				"Set the provider's store, or PORTPLAN_STORE, to a %s address; or, if the file is kept or is meant to be thrown away, to its path.",
			dial.DefaultLocation, store.Schemes)
	}
}

// ready reports whether the ledger can be used and nothing has failed so far.
func (c *connection) ready(problems *problem.List) bool {
	if c.run == nil {
		problems.Errorf(nil, "Store is not known yet",
			"The provider's store depends on something that is not applied yet, so the ledger cannot be read. "+
				"Apply that first with -target, or give a data source depends_on so that it is read during the apply.")
	}
	return !problems.Failed()
}
