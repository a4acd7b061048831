package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// connection is the ledger as a resource or a data source has it.
type connection struct {
	// run is nil while the provider's store is unknown.
	run *ledger.Run
}

// connected reports whether the ledger can be read, and adds an error if not.
func (c connection) connected(diagnostics *diag.Diagnostics) bool {
	if c.run == nil {
		diagnostics.AddError("Store is not known yet",
			"The provider's store depends on something that is not applied yet, so the ledger cannot be read. "+
				"Apply that first with -target, or give a data source depends_on so that it is read during the apply.")
	}
	return c.run != nil
}

type resourceConnection struct{ connection }

func (c *resourceConnection) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.run, _ = req.ProviderData.(*ledger.Run)
}

type dataSourceConnection struct{ connection }

func (c *dataSourceConnection) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	c.run, _ = req.ProviderData.(*ledger.Run)
}
