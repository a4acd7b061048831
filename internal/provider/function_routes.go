package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/routes"
)

type routesFunction struct{}

func (routesFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "routes"
}

func (routesFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Lists what a load balancer must forward",
		MarkdownDescription: "Returns one route for each front port and protocol of some services, with blocks expanded, " +
			"under a key such as `\"tcp/10000\"`.",
		// A dynamic parameter, since a typed one cannot have optional attributes.
		// If it allowed null, OpenTofu would answer a bare null with unknown, and never call.
		Parameters: []function.Parameter{function.DynamicParameter{
			Name:                "services",
			CustomType:          encodedType{},
			AllowUnknownValues:  true,
			MarkdownDescription: "A map of `portplan_service` resources or data sources, or of objects like them.",
		}},
		VariadicParameter: function.DynamicParameter{
			Name:                "options",
			MarkdownDescription: "Objects with `protocols`, `target_port` or `address_names`. A later one wins.",
		},
		Return: function.MapReturn{ElementType: tfvalue.TypeOf[routes.Route]()},
	}
}

func (routesFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	given := mergeOptions(ctx, req, resp, 1, `give the options as an object, such as { protocols = ["tcp"] }`)
	options, optionsFailure := routesOptions(given)
	services, servicesFailure := routesServices(ctx, req)
	resp.Error = cmp.Or(resp.Error, optionsFailure, servicesFailure)
	if resp.Error != nil {
		return
	}
	result, problems := routes.Of(services, options)
	if problems.Failed() {
		// "services" is no option, so its position is 0.
		resp.Error = given.refuse(problems[0].Path[0], problemsText(problems))
		return
	}
	respond(ctx, resp, result)
}

func routesServices(ctx context.Context, req function.RunRequest) (routes.Services, *function.FuncError) {
	raw, failure := rawArgument(ctx, req, 0)
	if failure != nil {
		return routes.Services{}, failure
	}
	services, mismatch := tfvalue.Convert[routes.Services](raw)
	if mismatch == nil {
		return services, nil
	}
	at := append(problem.Path{"services"}, mismatch.Path...)
	if mismatch.Null {
		// Reading null as "none" would take live ports down.
		return services, function.NewArgumentFuncError(0, fmt.Sprintf(
			"%s is null. If it comes from a data source, check that its pool is not being rebuilt. To say that there are none, write {} or []", at))
	}
	cause := fmt.Sprintf("%s must be %s", at, mismatch.Want)
	if len(mismatch.Path) <= 1 {
		cause = "give a map of services, such as { web = portplan_service.web }: " + cause
	}
	return services, function.NewArgumentFuncError(0, cause)
}

func routesOptions(given functionOptions) (routes.Options, *function.FuncError) {
	names := slices.Sorted(maps.Keys(tfvalue.AttributeTypesOf[routes.Options]()))
	for _, name := range slices.Sorted(maps.Keys(given.members)) {
		if !slices.Contains(names, name) {
			return routes.Options{}, given.refuse(name, problem.Quote(name)+" is not an option; they are "+problem.JoinQuoted(names))
		}
	}
	options, mismatch := tfvalue.Convert[routes.Options](given.object())
	if mismatch != nil {
		return options, given.refuse(mismatch.Path[0], fmt.Sprintf("%s must be %s", mismatch.Path, mismatch.Want))
	}
	return options, nil
}

// problemsText writes problems as a function's one error, to which Terraform adds a full stop.
func problemsText(problems problem.List) string {
	var paragraphs []string
	for _, p := range problems.Abridged() {
		if len(p.Path) > 0 {
			p.Detail = p.Path.String() + ": " + p.Detail
		}
		paragraphs = append(paragraphs, p.Detail)
	}
	return strings.TrimSuffix(strings.Join(paragraphs, "\n\n"), ".")
}
