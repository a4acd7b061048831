package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"
)

func (p *portplanProvider) Functions(context.Context) []func() function.Function {
	return factories[function.Function](append(manifestFunctions(), expandPorts{}, formatPorts{}, routesFunction{}))
}
