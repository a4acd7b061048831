package provider

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
)

const defaultStore = "portplan.db"

// connection is the ledger that a provider's resources and data sources share.
type connection struct {
	// run is nil while the store is unknown: the default would be the wrong ledger.
	run *ledger.Run
}

// connect starts a run. It sends the store no request.
func (c *connection) connect(ctx context.Context, location maybe.String) problem.List {
	var problems problem.List
	repair := ledger.Repair(strings.ToLower(strings.TrimSpace(os.Getenv("PORTPLAN_REPAIR"))))
	if repair != ledger.NoRepair && repair != ledger.Rebuild && repair != ledger.Done {
		problems.Errorf(nil, "Invalid PORTPLAN_REPAIR", "PORTPLAN_REPAIR is %s. Set it to %q or %q for one run, or unset it.",
			problem.Quote(string(repair)), ledger.Rebuild, ledger.Done)
	}
	if c.run = nil; location.Unknown || problems.Failed() {
		return problems
	}
	store, err := dial.Open(ctx, cmp.Or(strings.TrimSpace(location.Value), strings.TrimSpace(os.Getenv("PORTPLAN_STORE")), defaultStore))
	if err != nil {
		// With a path, Terraform would print the line that holds the password.
		problems.Errorf(nil, "Invalid store", "Check the provider's store, or PORTPLAN_STORE: %v.", err)
		return problems
	}
	c.run = ledger.NewRun(store, repair, time.Now)
	return nil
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
