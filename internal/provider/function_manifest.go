package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/kubernetes"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/marathon"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/nomad"
)

// manifestFormat describes one system's pair of functions.
type manifestFormat struct {
	system manifest.System
	// text, reads and writes complete the functions' descriptions.
	text, reads, writes string
	hasVariables        bool
	reader              func(nomad.Variables) manifest.Reader
}

var manifestFormats = []manifestFormat{
	{
		system: manifest.Marathon,
		text:   "The JSON of an app, a group or a pod, or an API reply that holds them.",
		reads:  "Names are ids without the leading `/`. Every app with ports has a pooled service of the same name.",
		writes: "`hostPort`, `servicePort` and the `port` of a definition",
		reader: func(nomad.Variables) manifest.Reader { return marathon.Reader() },
	},
	{
		system: manifest.Kubernetes,
		text:   "Objects or lists, in YAML or JSON. Kinds other than workloads and Services are passed over.",
		reads:  "Names are `namespace/name`. A Service with node ports gives a second, pooled service `namespace/name/nodeport`.",
		writes: "`nodePort`, `healthCheckNodePort` and `hostPort`",
		reader: func(nomad.Variables) manifest.Reader { return kubernetes.Reader() },
	},
	{
		system:       manifest.Nomad,
		text:         "A job in HCL2, HCL1 or the API's JSON.",
		reads:        "Names are `job/group`. The ports that a group registers make a service of the same name, with no pool.",
		writes:       "each port's `static`",
		hasVariables: true,
		reader:       nomad.Reader,
	},
}

func manifestFunctions() []function.Function {
	var functions []function.Function
	for _, format := range manifestFormats {
		functions = append(functions, fromManifest{format}, toManifest{format})
	}
	return functions
}

func (f manifestFormat) textParameter() function.Parameter {
	return function.StringParameter{Name: "text", MarkdownDescription: f.text}
}
