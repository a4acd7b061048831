package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// report adds the problems of a call that has no resource block to point into,
// and returns whether any is an error.
func report(diagnostics *diag.Diagnostics, problems problem.List) (failed bool) {
	for _, p := range problems {
		if p.Warning {
			diagnostics.AddWarning(p.Summary, p.Detail)
		} else {
			diagnostics.AddError(p.Summary, p.Detail)
		}
	}
	return problems.Failed()
}
